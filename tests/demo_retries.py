"""`make demo-retries`: the corpus through a stand-in server that throttles and fails."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

from tests.installed import BIN
from tests.standin import StandIn, fails_a_third_of_first_attempts

ABOUT = """\
The model here is a STAND-IN on loopback. It answers from patterns fitted to the corpus and fails a
third of first attempts on purpose. Its scores are no model's accuracy, and its prices are made up.
"""


def main():
    print(ABOUT, flush=True)
    with (
        StandIn(fails_a_third_of_first_attempts, latency=0.5) as server,
        tempfile.TemporaryDirectory() as scratch,
    ):
        card = Path(scratch, "rates.toml")
        card.write_text("[stand-in]\ninput = 0.40\noutput = 1.60\n")
        settings = os.environ | {
            "CREDITQC_MODEL": "stand-in",
            "OPENAI_BASE_URL": server.url,
            "OPENAI_API_KEY": "none",
            "CREDITQC_RATES": str(card),
            "CREDITQC_TIMEOUT": "3",
        }
        for arguments in (["up"], ["run", "--fresh"], ["up"]):
            if code := subprocess.call([BIN / "creditqc", *arguments], env=settings):
                return code
            print(flush=True)
    print("In the Prefect UI, open the run: Logs has each retry, and Artifacts the cost.")
    print("`creditqc down` stops both services.")
    return 0


if __name__ == "__main__":
    sys.exit(main())
