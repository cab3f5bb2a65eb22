"""Showing a figure or a report."""

import html
import sys
import webbrowser
from pathlib import Path

from . import _types
from ._messages import UsageError


def in_notebook() -> bool:
    ipython = sys.modules.get("IPython")
    return hasattr(ipython and ipython.get_ipython(), "kernel")


def show(path: _types.Path) -> None:
    """Shows a study's report, given its folder, or a saved figure: in the notebook, or else in the browser."""
    file = Path(path).expanduser()
    if file.is_dir():
        file /= "report.html"
    if not file.is_file():
        raise UsageError(f"there is no {file}; sbstat.run and sbstat.report write a report, and `plot` a figure")
    if not in_notebook():
        webbrowser.open(file.resolve().as_uri())
        return

    from IPython.display import SVG, Image, display

    match file.suffix.lower():
        case ".svg":
            display(SVG(filename=str(file)))
        case ".png":
            display(Image(filename=str(file), retina=True))
        case ".html":
            # A frame keeps the page's styles from the notebook, and the base keeps its links inside the frame.
            page = file.read_text(encoding="utf-8").replace("<title>", '<base href="about:srcdoc"><title>', 1)
            frame = f'<iframe srcdoc="{html.escape(page)}" width="100%" height="700" style="border: 0"></iframe>'
            display({"text/html": frame, "text/plain": str(file)}, raw=True)
        case _:
            raise UsageError(f"a notebook cannot show {file}; it shows a report, or a figure saved as .svg or .png")
