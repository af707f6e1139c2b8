"""Counts the failed uses of each credential, so that no later run or other worker repeats one that a site refused."""

import time

from surefoot.core.storage.journal import Journal

MAX_PENALTY = 2
"""A credential with this penalty is not typed again. A refused password has it at once. An attempt whose outcome is
unknown, and a refused one-time code, add half of it."""


def find_block_time(journal: Journal, fingerprint: str) -> float | None:
    """Return when the credential was last tried, if it is blocked."""
    sql = "select at from sign_in_failures where fingerprint = ? and penalty >= ?"
    return next((float(at) for (at,) in journal.execute_sql(sql, fingerprint, MAX_PENALTY)), None)


def add_penalty(journal: Journal, fingerprint: str, secret_name: str, penalty: int) -> None:
    with journal.transaction(durable=True):
        journal.execute_sql(
            "insert into sign_in_failures values (?, ?, ?, ?) "
            "on conflict (fingerprint) do update set penalty = penalty + excluded.penalty, at = excluded.at",
            *(fingerprint, secret_name, time.time(), penalty),
        )
        journal.execute_sql("delete from sign_in_failures where penalty <= 0")


def clear_credential(journal: Journal, fingerprint: str) -> None:
    journal.execute_sql("delete from sign_in_failures where fingerprint = ?", fingerprint)


def clear_secret(journal: Journal, secret_name: str) -> bool:
    """Allow the secret another try. Return whether it had failed."""
    return bool(journal.execute_sql("delete from sign_in_failures where secret = ? returning 1", secret_name))
