"""Builders of journal entries and drafts, for tests that need no browser."""

from surefoot.core.records import Effect, JournalEntry, Page, Target, Write
from surefoot.routines.authoring import drafts

SITE = "https://shop.example"
DESCRIPTION = "Use it to enter an order in the shop."


def build_page(path, heading="Shop", **page_fields):
    return Page(url=SITE + path, headings=[heading], **page_fields)


HOME_PAGE = build_page("/")
FORM_PAGE = build_page("/orders/new", "New order", text="Save\nAcme")
CONFIRMATION_PAGE = build_page("/orders/812", "Order 812")


def build_entry(action, before=FORM_PAGE, after=None, verdict="landed", **entry_fields):
    effect = Effect(destination_url=after.url if after and after.url != before.url else None)
    return JournalEntry(
        action=action,
        verdict=verdict,
        page_before=before,
        page_after=after or before,
        **{"effect": effect, **entry_fields},
    )


def build_navigation(destination):
    return build_entry("navigate", Page(url="about:blank"), destination, value=destination.url)


def build_click(name, before=FORM_PAGE, after=None, role="button", write_routes=(), target=None, **entry_fields):
    writes = [Write(method=line.split()[0], url=SITE + line.split()[1], state="accepted") for line in write_routes]
    return build_entry(
        "click", before, after, target=Target(role=role, name=name, **target or {}), writes=writes, **entry_fields
    )


def build_fill(name, value, page=FORM_PAGE, field="text"):
    return build_entry("fill", page, target=Target(role="textbox", name=name, field_kind=field), value=value)


def build_draft(*entries, **values):
    return drafts.create_draft("order", DESCRIPTION, entries, values)


def build_steps(*entries, **values):
    return build_draft(*entries, **values).routine.steps


def build_order_draft():
    return build_draft(
        build_navigation(HOME_PAGE),
        build_click("Orders", HOME_PAGE, build_page("/orders"), role="link"),
        build_click("New", build_page("/orders"), FORM_PAGE, role="link"),
        build_fill("Customer", "Acme Ltd"),
        build_click("Prices", write_routes=["POST /prices"]),
        build_click("Absenden", after=CONFIRMATION_PAGE, write_routes=["POST /orders"]),
        build_click("Trash", CONFIRMATION_PAGE, effect=Effect(dialog_message="Sure?", dialog_kind="confirm")),
        build_entry("dialog", CONFIRMATION_PAGE, value="accept"),
        build_click("Home", CONFIRMATION_PAGE, HOME_PAGE, role="link"),
        customer="Acme Ltd",
    )
