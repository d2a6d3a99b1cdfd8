"""The samples, run as a user runs them, but with quick stages."""

import asyncio
import re
import sys
from pathlib import Path

import pytest
from playwright.async_api import expect

from barefaced_bridge import VideoRecorder
from fakes import record, result
from peers import RESTORED, chart, chromium, guest_flags, page_shows

ROOT = Path(__file__).parents[3]
_LAUNCH = (
    f"import runpy, sys; sys.path.append({str(ROOT / 'tests')!r}); import fakes; fakes.replace_stages(setattr); "
    "del sys.argv[0]; runpy.run_path(sys.argv[0], run_name='__main__')"
)


@pytest.fixture
def launch(stack, tmp_path):
    """Starts a sample on five minutes of the chart, and gives a function that waits for a line of its output."""
    record(VideoRecorder(clip := tmp_path / "chart.mp4"), (result(i, chart(32, 32), i / 5) for i in range(1500)), 5)

    async def launch(sample: str):
        command = [sys.executable, "-c", _LAUNCH, ROOT / "samples" / sample, clip, "--port", "0"]
        process = await asyncio.create_subprocess_exec(*command, stdout=asyncio.subprocess.PIPE)
        stack.push_async_callback(process.wait)
        stack.callback(process.kill)

        async def printed(pattern: str) -> str:
            async for line in process.stdout:
                if match := re.match(pattern, line.decode()):
                    return match[1]
            raise AssertionError("the sample ended")

        return printed

    return launch


async def test_the_web_sample_shows_the_stream_and_its_curves(program, launch):
    printed = await launch("web/serve.py")
    async with chromium(program("chromium")) as browser:
        await (page := await browser.new_page()).goto(await printed(r"Open (\S+)"))
        assert await page_shows(page, "video", RESTORED)
        await expect(page.get_by_label("AU12", exact=True)).to_have_js_property("value", 0.5)
        await expect(page.get_by_label("JawOpen")).to_have_js_property("value", 0.25)


async def test_the_call_sample_takes_a_guest(program, launch, tmp_path):
    printed = await launch("python/webrtc_call.py")
    async with chromium(program("chromium"), *guest_flags(tmp_path)) as browser:
        await (page := await browser.new_page()).goto(await printed(r"For your guest: (\S+)"))
        await page.get_by_role("button", name="Join").click()
        assert await page_shows(page, "#remote", RESTORED)
        assert await printed(r"The guest's picture is (\w+)") == "160x96"
