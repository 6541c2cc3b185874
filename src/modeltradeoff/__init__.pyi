from .data.schema import Schema as Schema
from .errors import InputError as InputError
