"""A language model as a player, through any server with OpenAI's chat completions.

cd examples
hanalab eval language_model:ask,url=URL,model=NAME,illegal=default piers --games 5 --record g.jsonl

`url` is the API's base, which ends in /v1. A key is taken from OPENAI_API_KEY.
"""

import os

import openai


def ask(
    prompt: str,
    url: str,
    model: str,
    temperature: float = 0.0,
    timeout: float = 120.0,
    reconnects: int = 4,
) -> str:
    """The model's reply. The client retries after timeouts, rate limits and server errors."""
    key = os.environ.get("OPENAI_API_KEY", "unused")  # Local servers want none.
    with openai.OpenAI(base_url=url, api_key=key, timeout=timeout, max_retries=reconnects) as api:
        completion = api.chat.completions.create(
            model=model, temperature=temperature, messages=[{"role": "user", "content": prompt}]
        )
    return completion.choices[0].message.content or ""
