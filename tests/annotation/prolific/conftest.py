from tests.annotation.prolific.support import prolific  # noqa: F401
