"""`surefoot secret`."""

import os
import subprocess

import pytest

from tests.kit import keyrings
from tests.kit.agent import build_server_environment
from tests.kit.command import SUREFOOT_COMMAND

SET_SECRET_ARGUMENTS = ["secret", "set", "bank-pw", "--site", "bank.example/login"]


def test_secret_is_stored_listed_and_removed_without_printing_value(run_with_keyring, file_keyring, home):
    set_result = run_with_keyring(*SET_SECRET_ARGUMENTS, stdin=" canary value \r\n")
    assert set_result.stdout == "Stored BANK_PW for https://bank.example. Use it as {{secret:BANK_PW}}.\n"
    assert '"value": " canary value "' in file_keyring.get_password("surefoot", "BANK_PW")
    assert not any(b"canary" in path.read_bytes() for path in home.iterdir())
    list_result = run_with_keyring("secret", "list", SUREFOOT_SECRET_PIN="https://a.example canary")
    assert list_result.stdout == "BANK_PW  https://bank.example  (keyring)\nPIN      https://a.example  (variable)\n"
    assert run_with_keyring("secret", "remove", "BANK_PW").returncode == 0
    assert file_keyring.read_entries() == {}
    second_removal = run_with_keyring("secret", "remove", "BANK_PW")
    assert second_removal.returncode == 2 and "no secret BANK_PW" in second_removal.stderr


@pytest.mark.parametrize(
    ("extra_arguments", "stdin", "message"),
    [
        ([], "\n", "Nothing was stored"),
        ([], "canary\ncanary", "one line"),
        (["canary"], "", "cannot be an argument"),
    ],
)
def test_invalid_secret_value_is_rejected_and_not_printed(
    run_with_keyring, file_keyring, extra_arguments, stdin, message
):
    result = run_with_keyring(*SET_SECRET_ARGUMENTS, *extra_arguments, stdin=stdin)
    assert result.returncode == 2 and message in result.stderr and "canary" not in result.stdout + result.stderr
    assert file_keyring.read_entries() == {}


def test_secret_prompt_does_not_echo_input(home, file_keyring):
    master_fd, slave_fd = os.openpty()
    env = build_server_environment(home, keyrings.build_keyring_environment(file_keyring.path))
    with subprocess.Popen(
        [*SUREFOOT_COMMAND, *SET_SECRET_ARGUMENTS],
        env=env,
        stdin=slave_fd,
        stdout=slave_fd,
        stderr=slave_fd,
        start_new_session=True,
    ):
        os.close(slave_fd)
        output = b""
        for prompt in (b"Value of BANK_PW: ", b"confirmation: ", b"Stored"):
            while prompt not in output:
                output += os.read(master_fd, 1000)
            if prompt != b"Stored":
                os.write(master_fd, b"canary\n")
    os.close(master_fd)
    assert b"canary" not in output and "canary" in file_keyring.get_password("surefoot", "BANK_PW")
