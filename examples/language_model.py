"""A language model as a player, through any server with OpenAI's chat completions.

cd examples
hanalab eval language_model:ask,url=URL,model=NAME,illegal=default,concurrency=8 piers --games 8

`url` is the API's base, which ends in /v1. OPENAI_API_KEY is sent to https://api.openai.com alone.
For another server that wants a key, `key_variable` names the environment variable that holds it.
"""

import os
from urllib.parse import urlsplit

import openai

import hanalab

ACCOUNT_HEADERS = "OpenAI-Organization", "OpenAI-Project"


def ask(
    prompt: str,
    url: str,
    model: str,
    key_variable: str = "",
    temperature: float | None = None,
    max_tokens: int | None = None,
    timeout: float = 120.0,
    reconnects: int = 4,
) -> str | None:
    """The model's reply, or None if it was cut off or refused.

    The client retries after timeouts, rate limits and server errors.
    """
    is_openai = urlsplit(url)[:2] == ("https", "api.openai.com")
    variable = key_variable or ("OPENAI_API_KEY" if is_openai else None)
    if variable and not os.environ.get(variable):
        raise hanalab.InputError(f"{url} needs a key in the environment variable {variable}")
    # OpenAI's reasoning models know the limit only by its newer name, and other servers by the old.
    limit = "max_completion_tokens" if is_openai else "max_tokens"
    settings = {"temperature": temperature, limit: max_tokens}
    with openai.OpenAI(
        base_url=url,
        api_key=os.environ[variable] if variable else "unused",
        # The client would read these from the environment too.
        default_headers=None if is_openai else dict.fromkeys(ACCOUNT_HEADERS, openai.Omit()),
        timeout=timeout,
        max_retries=reconnects,
    ) as api:
        completion = api.chat.completions.create(
            model=model,
            messages=[{"role": "user", "content": prompt}],
            **{name: value for name, value in settings.items() if value is not None},
        )
    [choice] = completion.choices
    is_whole = choice.finish_reason not in ("length", "content_filter")
    return choice.message.content if is_whole and not choice.message.refusal else None
