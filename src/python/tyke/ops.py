"""Every operator as a function of arrays, in any element type.

```python
y = tyke.ops.Conv(x, w, pads=[1, 1, 1, 1])
values, indices = tyke.ops.TopK(y, [3])
```

Inputs go by position, with None for an omitted one. Python's numbers and lists take the type that the operator
implies. Attributes go by name, and one that names a type may be a dtype. Three more keywords are not attributes:

- `outputs`: how many to compute. By default the required ones. One is returned as it is, and several as a tuple.
- `version`: the opset. By default the newest.
- `domain`: where to look for the name. By default the standard's domains, and then `com.microsoft`.

Operators with subgraphs need a model and a session.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from . import _core
from ._arrays import element_type_of
from .errors import BadArgument

_MOST_OUTPUTS = 100_000
_DOMAINS = {name: domain for domain, name in sorted(_core.operator_names(), reverse=True)}


def _as_attribute(value: Any) -> Any:
    return element_type_of(np.dtype(value)) if isinstance(value, type | np.dtype) else value


def _parts_of_split(inputs: tuple[Any, ...], attributes: dict[str, Any]) -> int:
    lengths = inputs[1] if len(inputs) > 1 and inputs[1] is not None else attributes.get("split", [])
    return attributes.get("num_outputs", np.size(lengths))


def __getattr__(name: str) -> Callable[..., Any]:
    if name not in _DOMAINS:
        raise AttributeError(f"tyke has no operator {name!r}")

    def call(*inputs: Any, outputs: int = 0, version: int = 0, domain: str = _DOMAINS[name], **attributes: Any) -> Any:
        given = {key: _as_attribute(value) for key, value in attributes.items() if value is not None}
        count = outputs or (_parts_of_split(inputs, given) if name == "Split" else 0)
        if not 0 <= count <= _MOST_OUTPUTS:
            raise BadArgument(f"{name} cannot have {count} outputs")
        results = _core.call_operator(domain, name, version, inputs, given, count)
        return results[0] if len(results) == 1 else tuple(results)

    call.__name__ = call.__qualname__ = name
    call.__doc__ = f"ONNX's operator {name}. `help(tyke.ops)` says how to call it."
    globals()[name] = call
    return call


def __dir__() -> list[str]:
    return sorted(_DOMAINS)
