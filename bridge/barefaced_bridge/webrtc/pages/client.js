// The browser's half of WHEP, for watching and for calls. It has no dependencies.

const GATHER_MS = 3000;
const RETRY_MS = 2000;

export const token = new URLSearchParams(location.search).get("token") ?? "";

/** Fetches with the token. A refusal is thrown, with the server's own words and `status`. */
export async function request(url, { token: bearer = token, headers, ...options } = {}) {
  const response = await fetch(url, { ...options, headers: { ...headers, Authorization: `Bearer ${bearer}` } });
  if (!response.ok) throw Object.assign(new Error(await response.text()), { status: response.status });
  return response;
}

/**
 * Connects once. `send` is a MediaStream, for a call; `onCurves` gets each message of the data channel.
 * Resolves to `{connection, stream, ended, close}` when media can flow. `ended` is a promise.
 */
export async function connect(endpoint, { token: bearer = token, send, onCurves } = {}) {
  const url = new URL(endpoint, location.href);
  const iceServers = await (await request(new URL("/ice", url), { token: bearer })).json();
  const connection = new RTCPeerConnection({ iceServers, bundlePolicy: "max-bundle" });
  const stream = new MediaStream();
  for (const kind of ["video", "audio"]) {
    const track = send?.getTracks().find((each) => each.kind === kind);
    const init = track ? { direction: "sendrecv", streams: [send] } : { direction: "recvonly" };
    const { receiver } = connection.addTransceiver(track ?? kind, init);
    // A video element waits for every track of its stream, and sound may never come.
    if (kind === "video") stream.addTrack(receiver.track);
    else receiver.track.onunmute = () => stream.addTrack(receiver.track);
  }
  if (onCurves) {
    const channel = connection.createDataChannel("curves", { negotiated: true, id: 0, ordered: false, maxRetransmits: 0 });
    let newest = -Infinity;
    channel.onmessage = ({ data }) => {
      const message = JSON.parse(data);
      const late = message.captured_ms < newest && message.captured_ms > newest - 1000;
      if (late) return;
      newest = message.captured_ms;
      onCurves(message);
    };
  }

  let session, end;
  const ended = new Promise((resolve) => (end = resolve));
  const close = () => {
    if (session) request(session, { token: bearer, method: "DELETE", keepalive: true }).catch(() => {});
    session = undefined;
    removeEventListener("pagehide", close);
    connection.close();
    end();
  };
  addEventListener("pagehide", close);
  const connected = new Promise((resolve) => {
    connection.onconnectionstatechange = () => {
      if (connection.connectionState === "connected") resolve(true);
      if (connection.connectionState === "failed") close();
    };
  });

  try {
    await connection.setLocalDescription();
    await gathered(connection);
    const headers = { "Content-Type": "application/sdp" };
    const response = await request(url, { token: bearer, method: "POST", headers, body: connection.localDescription.sdp });
    session = new URL(response.headers.get("Location"), url);
    await connection.setRemoteDescription({ type: "answer", sdp: await response.text() });
    const { transport } = connection.getReceivers()[0];
    transport.onstatechange = () => transport.state === "closed" && close();
    if (!(await Promise.race([connected, ended, pause(20000)]))) {
      if (!/^a=candidate/m.test(connection.localDescription.sdp)) {
        throw new Error("This browser needs a network adapter for video. Connect to any network; no internet is needed.");
      }
      throw new Error("The picture cannot get through. The host may need to allow network media, or name a TURN server.");
    }
  } catch (error) {
    close();
    throw error;
  }
  return { connection, stream, ended, close };
}

/** Keeps a stream playing in a video element, reconnecting until the token is refused. Returns what stops it. */
export function play(video, endpoint, { onStatus = () => {}, ...options } = {}) {
  let current, stopped = false;
  (async () => {
    onStatus("Connecting…");
    while (!stopped) {
      try {
        current = await connect(endpoint, options);
        if (stopped) return current.close();
        video.srcObject = current.stream;
        onStatus("Live", current);
        await current.ended;
        video.srcObject = null;
        if (!stopped) onStatus("The stream has stopped. Reconnecting…");
      } catch (error) {
        onStatus(explain(error));
        if (error.status >= 400 && error.status < 500) return;
      }
      await pause(RETRY_MS);
    }
  })();
  return () => {
    stopped = true;
    current?.close();
  };
}

export function explain(error) {
  return error instanceof TypeError ? "The host cannot be reached. Check that Barefaced is running there." : error.message;
}

function pause(ms) {
  return new Promise((resolve) => setTimeout(resolve, ms));
}

function gathered(connection) {
  // With no STUN or TURN server there is nothing to wait for: the server learns our address when we knock.
  if (!connection.getConfiguration().iceServers.length || connection.iceGatheringState === "complete") return;
  const complete = new Promise((resolve) => {
    connection.onicegatheringstatechange = () => connection.iceGatheringState === "complete" && resolve();
  });
  return Promise.race([complete, pause(GATHER_MS)]);
}
