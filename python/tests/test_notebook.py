import html
import re
import shutil
from pathlib import Path

import nbclient
import nbformat
import pytest

import sbstat

SHOW_A_REPORT = """
sbstat.report("fixtures/framing-locked", out="report")
sbstat.show("report")
sbstat.power(n=100, sd=1, plot="power.png")
sbstat.show("power.png")
"""


def test_the_notebook_goes_from_a_frame_to_a_verdict_and_a_figure(monkeypatch):
    for name in ("JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR", "IPYTHONDIR"):  # so the kernel is this environment's
        monkeypatch.setenv(name, str(Path("jupyter").resolve()))
    shutil.copy("examples/sweep.csv", ".")
    notebook = nbformat.read("examples/verdict.ipynb", as_version=4)
    notebook.cells.append(nbformat.v4.new_code_cell(SHOW_A_REPORT))
    nbclient.execute(notebook)

    *example, added = [cell.outputs for cell in notebook.cells if cell.cell_type == "code"]
    shown = [output.data for outputs in example for output in outputs if "data" in output]
    assert any(re.search("verdict .* supported", data["text/plain"]) for data in shown)
    assert sum("</svg>" in data.get("image/svg+xml", "") for data in shown) == 2
    assert Path("dose.pdf").read_bytes().startswith(b"%PDF")

    report, figure = [output.data for output in added if "data" in output]
    page = html.unescape(re.fullmatch('<iframe srcdoc="([^"]*)"[^<]*</iframe>', report["text/html"])[1])
    assert page.replace('<base href="about:srcdoc">', "") == Path("report/report.html").read_text() != page
    assert "image/png" in figure


def test_outside_a_notebook_a_report_opens_in_the_browser(monkeypatch):
    opened = []
    monkeypatch.setattr("webbrowser.open", opened.append)
    with pytest.raises(sbstat.UsageError, match=r"there is no report\.html"):
        sbstat.show(".")
    Path("report.html").touch()
    sbstat.show(".")
    assert opened == [Path("report.html").resolve().as_uri()]
