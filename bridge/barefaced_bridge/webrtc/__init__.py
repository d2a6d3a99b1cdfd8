"""The face over WebRTC: a server to watch and call, and a publisher for media servers. See docs/webrtc.md."""
