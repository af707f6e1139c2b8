"""TOTP seeds as users copy them, and codes that are issued once."""

import asyncio
import base64

import pyotp
import pytest
from hypothesis import given
from hypothesis import strategies as st

from surefoot.core.errors import SurefootError
from surefoot.core.storage.one_time_codes import issue_code, parse_seed


@given(st.binary(min_size=10, max_size=40), st.sampled_from(["", " ", "-"]), st.sampled_from([str.lower, str.upper]))
def test_seed_is_read_in_any_case_and_grouping(key, separator, change_case):
    text = base64.b32encode(key).decode().rstrip("=")
    grouped_text = separator.join(text[index : index + 4] for index in range(0, len(text), 4))
    assert parse_seed("CODE", change_case(grouped_text) + "\n").byte_secret() == key
    assert parse_seed("CODE", f"otpauth://totp/Shop:ada?secret={text}&digits=8").digits == 8


@pytest.mark.parametrize("seed", ["123456", "my password 1!", "otpauth://hotp/a?secret=JBSWY3DPEHPK3PXP&counter=1"])
def test_error_for_an_invalid_seed_does_not_repeat_it(seed):
    with pytest.raises(SurefootError, match="CODE is not a TOTP seed") as error:
        parse_seed("CODE", seed)
    assert seed not in str(error.value) and not error.value.__context__


async def test_concurrent_callers_get_different_codes(tmp_path):
    generator = pyotp.TOTP("JBSWY3DPEHPK3PXP" * 2, digits=10, interval=1)
    assert len(set(await asyncio.gather(issue_code(generator, tmp_path), issue_code(generator, tmp_path)))) == 2
