import inspect
import runpy
from annotationlib import Format
from pathlib import Path

import pytest
from numpydoc.docscrape import NumpyDocString

REFERENCE = runpy.run_path(str(Path(__file__).parents[1] / "docs/write_reference.py"))
PUBLIC_OBJECTS = dict(REFERENCE["list_public_objects"]())


@pytest.mark.parametrize("name", [name for name in PUBLIC_OBJECTS if name != "InputError"])
def test_docstring_describes_every_parameter(name):
    public_object = PUBLIC_OBJECTS[name]
    docstring = NumpyDocString(inspect.getdoc(public_object) or "")
    actual = {
        parameter.strip("* ")
        for entry in docstring["Parameters"]
        if entry.desc
        for parameter in entry.name.split(",")
    }
    signature = inspect.signature(public_object, annotation_format=Format.STRING)
    assert any(docstring["Summary"])
    assert actual == set(signature.parameters) - {"self"}


def test_api_reference_is_current():
    actual = REFERENCE["REFERENCE_PATH"].read_text("utf-8")
    assert actual == REFERENCE["format_reference"](), "run python docs/write_reference.py"
