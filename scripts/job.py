"""What the scripts share. They import it before the libraries."""

import atexit
import faulthandler
import gc
import logging
import os
import sys

# Garbage collection during the libraries' imports and at exit is a third of a short job's time.
gc.set_threshold(500_000)
atexit.register(gc.freeze)


def start_job(snakemake):
    """Send warnings and any traceback to the job's log, and the error alone to the terminal."""
    gc.freeze()
    gc.set_threshold(20_000)
    logging.basicConfig(filename=snakemake.log[0], filemode="w", format="%(message)s")
    logging.getLogger("job").setLevel(logging.INFO)
    logging.captureWarnings(True)
    faulthandler.enable(logging.root.handlers[0].stream)  # for a crash in compiled code
    logging.raiseExceptions = False
    os.environ["NUMBA_NUM_THREADS"] = str(snakemake.threads)

    def report_error(error_type, error, traceback):
        print(f"{snakemake.rule} failed: {error_type.__name__}: {error}", file=sys.stderr)
        logging.error("%s failed", snakemake.rule, exc_info=(error_type, error, traceback))

    sys.excepthook = report_error
