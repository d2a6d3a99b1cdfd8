import re
from pathlib import Path

from fakes import replace_stages, write_clip

PAGE = Path(__file__).parents[1] / "docs/sdk.md"


def test_the_example_of_a_sink_runs(tmp_path, monkeypatch, capsys):
    replace_stages(monkeypatch.setattr)
    monkeypatch.chdir(tmp_path)
    write_clip(tmp_path / "clip.mkv", 2)
    examples = re.findall(r"```python\n(.*?)```", PAGE.read_text("utf-8"), re.S)
    exec(next(example for example in examples if "(Sink)" in example), {})
    assert capsys.readouterr().out == "0 0.5\n1 0.5\n"
