import ml_dtypes
import numpy as np
import pytest

import opsieve


def failure(assertion, *arguments, **keywords):
    with pytest.raises(AssertionError) as caught:
        assertion(*arguments, **keywords)
    return str(caught.value)


def pasted(message, **names):
    """Runs a failure's code. Gives its variables, with the last call's result as `result`."""
    code = message.partition("Smallest failing example:\n")[2].partition("\n\n")[0]
    *lines, call = [line[4:] for line in code.splitlines()]
    names |= {"np": np, "ml_dtypes": ml_dtypes, "opsieve": opsieve}
    exec("\n".join([*lines, f"result = {call}"]), names)
    return names
