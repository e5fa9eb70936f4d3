import atexit
import gc
import os
import shutil
import tempfile

gc.set_threshold(50_000)  # as the commands do
os.environ["JURYROOM_HOME"] = tempfile.mkdtemp(prefix="juryroom-tests-")
atexit.register(shutil.rmtree, os.environ["JURYROOM_HOME"], ignore_errors=True)
for inherited in ("DATABASE_URL", "BROKER_URL", "JURYROOM_URL", "JURYROOM_ALLOW"):
    os.environ.pop(inherited, None)
# Beside other tests, the threads of a model or a fit would spend their time waiting for one another.
os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")

from juryroom.settings import *  # noqa: E402, F403
from juryroom.settings import DATA_FOLDER, DATABASES  # noqa: E402

# A file, since threads share an in-memory database in ways that production never does.
DATABASES["default"]["TEST"] = {"NAME": DATA_FOLDER / "test.sqlite3"}
BROKER_URL = "memory://"
PROLIFIC_URL = ""  # tests set their stand-in's address; none may reach the real service
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
WHITENOISE_AUTOREFRESH = True  # or every test client would first list all the static files
