"""The class of all figures. It has a module of its own because it imports matplotlib."""

from io import BytesIO

from matplotlib.figure import Figure

from modeltradeoff.plots.theme import use_theme


class NotebookFigure(Figure):
    """A figure that a notebook can show without pyplot."""

    def _repr_png_(self) -> bytes:
        buffer = BytesIO()
        with use_theme():
            self.savefig(buffer, format="png", dpi=130)
        return buffer.getvalue()
