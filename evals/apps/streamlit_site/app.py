"""An office desk with three forms. It runs unchanged on the oldest and the newest Streamlit."""

import json
from pathlib import Path

import streamlit as st  # type: ignore[import-not-found]


def store_submission(task: str, **values: object) -> None:
    with Path("submissions.jsonl").open("a") as file:
        file.write(json.dumps({"task": task, **values}) + "\n")


def render_ticket_form() -> None:
    with st.form("ticket"):
        title = st.text_input("Title")
        details = st.text_area("Details")
        priority = st.selectbox("Priority", ["Low", "Medium", "High"])
        notify = st.checkbox("Notify me")
        submitted = st.form_submit_button("Submit ticket")
    if submitted and not title:
        st.error("Title is required.")
    elif submitted:
        store_submission("ticket", title=title, details=details, priority=priority, notify=notify)
        st.success(f"Ticket filed: {title}")


def render_order_form() -> None:
    with st.form("order"):
        recipient = st.text_input("Recipient")
        item = st.selectbox("Item", ["Paper", "Pens", "Staples", "Toner"])
        quantity = st.number_input("Quantity", min_value=1, max_value=99, value=1)
        express = st.checkbox("Express delivery")
        submitted = st.form_submit_button("Place order")
    if submitted and not recipient:
        st.error("Recipient is required.")
    elif submitted:
        store_submission("order", recipient=recipient, item=item, quantity=quantity, express=express)
        st.success(f"Ordered {quantity} x {item} for {recipient}")


def render_expense_form() -> None:
    with st.form("expense"):
        purpose = st.text_input("Purpose")
        amount = st.number_input("Amount", min_value=0.0, step=0.5)
        receipt = st.file_uploader("Receipt")
        submitted = st.form_submit_button("Send claim")
    if submitted and receipt is None:
        st.error("Receipt is required.")
    elif submitted:
        content = receipt.getvalue().decode(errors="replace")
        store_submission("expense", purpose=purpose, amount=amount, receipt=receipt.name, content=content)
        st.success(f"Claim sent: {purpose}")


TASKS = {
    "File a ticket": render_ticket_form,
    "Order supplies": render_order_form,
    "Claim an expense": render_expense_form,
}

st.set_page_config(page_title="Office desk")
selected_task = st.sidebar.radio("Task", list(TASKS))
st.title(selected_task)
TASKS[selected_task]()
