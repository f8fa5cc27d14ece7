"""The yardstick for `run`: send these requests with asyncio and the openai client, and no more."""

import asyncio
import json
import sys
from pathlib import Path

import openai


async def send_all(url, bodies, in_flight):
    async with openai.AsyncOpenAI(base_url=url, api_key="none", max_retries=0) as client:

        async def work():
            for body in bodies:
                await client.chat.completions.create(**body)

        await asyncio.gather(*(work() for _ in range(in_flight)))


if __name__ == "__main__":
    url, file, in_flight = sys.argv[1:]
    asyncio.run(send_all(url, map(json.loads, Path(file).read_text().splitlines()), int(in_flight)))
