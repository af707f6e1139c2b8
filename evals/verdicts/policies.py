"""The policy that solves each MiniWoB++ task."""

import re
from collections.abc import Awaitable, Callable
from datetime import datetime

from evals.verdicts.player import Player
from tests.kit import SnapshotLine

Policy = Callable[[Player], Awaitable[object]]
POLICIES: dict[str, Policy] = {}


def register_policy(tasks: str) -> Callable[[Policy], Policy]:
    def register(policy: Policy) -> Policy:
        POLICIES.update(dict.fromkeys(tasks.split(), policy))
        return policy

    return register


def parse_first_integer(text: str) -> int:
    return int(re.findall(r"-?\d+", text)[0])


POLICIES |= {
    "click-test": lambda player: player.submit_form(),
    "click-test-2": lambda player: player.click_line(player.find_all("button", "ONE")[0]),
    "click-test-transfer": lambda player: player.click_line(
        player.find_all("button", player.match_goal(r"button (\w+)")[0])[0]
    ),
    "click-button": lambda player: player.click_line(player.find_all("button", player.quoted_texts[0])[0]),
    "unicode-test": lambda player: player.click_line(player.find_all("button", player.quoted_texts[0])[0]),
    "click-link": lambda player: player.click_line(player.find_all("clickable", player.quoted_texts[0])[0]),
    "click-dialog": lambda player: player.click_line(player.find_all("button", "Close")[0]),
    "click-dialog-2": lambda player: player.click_line(
        player.find_all("button", player.quoted_texts[0].replace("x", "Close"))[0]
    ),
    "click-tab": lambda player: player.click_line(player.find_all("link", player.match_goal(r"(Tab #\d)")[0])[0]),
    "focus-text": lambda player: player.click_line(player.find_all("textbox")[0]),
    "focus-text-2": lambda player: player.click_line(player.find_all("textbox")[parse_first_integer(player.goal) - 1]),
    "grid-coordinate": lambda player: player.click_line(player.find_by_hint(player.match_goal(r"(\(.*\))")[0])[0]),
    "enter-text": lambda player: player.submit_form(player.quoted_texts[0]),
    "enter-text-dynamic": lambda player: player.submit_form(player.quoted_texts[0]),
    "enter-text-2": lambda player: player.submit_form(
        player.quoted_texts[0].lower() if "lower" in player.goal else player.quoted_texts[0].upper()
    ),
    "enter-password": lambda player: player.submit_form(player.quoted_texts[0], player.quoted_texts[0]),
    "login-user": lambda player: player.submit_form(*player.quoted_texts),
    "enter-date": lambda player: player.submit_form("{2}-{0}-{1}".format(*player.match_goal(r"(\d+)/(\d+)/(\d+)"))),
    "enter-time": lambda player: player.submit_form(
        f"{datetime.strptime(player.match_goal(r'Enter (.* .M)')[0], '%I:%M %p'):%H:%M}"
    ),
    "text-transform": lambda player: player.submit_form(player.text.split("\n")[1].replace(" ", "")),
    "read-table": lambda player: player.submit_form(
        read_table_cell(player, player.match_goal("value of (.*) into")[0])
    ),
    "read-table-2": lambda player: player.submit_form(
        *(read_table_cell(player, line.name.rstrip(":")) for line in player.find_all("textbox"))
    ),
}


def read_table_cell(player: Player, label: str) -> str:
    return str(re.findall(rf"(?m)^{label} \| (.*)", player.text)[0])


@register_policy("copy-paste copy-paste-2")
async def copy_text(player: Player) -> None:
    source = [line for line in player.find_all("textbox") if line.value][parse_first_integer(f"{player.goal} 1") - 1]
    await player.fill_line([line for line in player.find_all("textbox") if not line.value][0], source.value)
    await player.submit_form()


@register_policy("click-button-sequence")
async def click_in_sequence(player: Player) -> None:
    for name in ("ONE", "TWO"):
        await player.click_line(player.find_all("button", name)[0])


@register_policy("click-checkboxes click-checkboxes-large click-checkboxes-transfer click-option")
async def check_boxes(player: Player) -> None:
    for name in player.match_goal("Select (.*) and click")[0].split(", "):
        for line in player.find_all("checkbox|radio", name):
            await player.click_line(line)
    await player.submit_form()


@register_policy("choose-list click-scroll-list")
async def choose_options(player: Player) -> None:
    [names] = player.match_goal("Select (.*) from the")
    await player.fill_line(
        player.find_all("combobox|listbox")[0], names.split(", ") if "scroll" in player.goal else names
    )
    await player.submit_form()


@register_policy("click-collapsible click-collapsible-nodelay")
async def expand_section(player: Player) -> None:
    await player.click_line(player.find_all("tab")[0])
    await player.submit_form()


@register_policy(
    "click-collapsible-2 click-collapsible-2-nodelay click-tab-2 click-tab-2-easy click-tab-2-medium click-tab-2-hard"
)
async def find_link_in_tabs(player: Player) -> None:
    for tab in player.find_all("tab"):
        if not player.find_all("clickable", player.quoted_texts[0]) and "selected" not in tab.states:
            await player.click_line(tab)
    await player.click_line(player.find_all("clickable", player.quoted_texts[0])[0])


@register_policy("click-menu")
async def select_menu_item(player: Player) -> None:
    *path, last = player.match_goal("Select (.*)")[0].split(">")
    for name in path:
        await player.act_on_line("hover", player.find_all("menuitem", name)[0])
    await player.click_line(player.find_all("menuitem", last)[0])


@register_policy("navigate-tree")
async def navigate_tree(player: Player) -> None:
    while not player.find_all("clickable", player.quoted_texts[0]):
        await player.click_line(player.find_by_hint("expandable-hitarea")[0])
    await player.click_line(player.find_all("clickable", player.quoted_texts[0])[-1])


@register_policy("choose-date choose-date-easy choose-date-medium choose-date-nodelay")
async def pick_date(player: Player) -> None:
    month, day = map(int, player.match_goal(r"(\d+)/(\d+)/"))
    await player.click_line(player.find_all("textbox")[0])
    for _ in range(12 - month):
        await player.click_line(player.find_all("clickable|link", "Prev")[0])
    await player.click_line(player.find_all("link", str(day))[0])
    await player.submit_form()


@register_policy("simple-arithmetic simple-algebra")
async def solve_equation(player: Player) -> None:
    left, sign, right, result = re.findall(r"(\w+) ([-+x]) (\w+) = ?(-?\d*)", player.text)[0]

    def evaluate_expression(x: int) -> int:
        a, b = (x if term == "x" else int(term) for term in (left, right))
        return {"+": a + b, "-": a - b, "x": a * b}[sign]

    await player.submit_form(
        [x for x in range(-200, 200) if evaluate_expression(x) == int(result)][0] if result else evaluate_expression(0)
    )


@register_policy("find-word")
async def find_word(player: Player) -> None:
    words = re.findall(r"\w+", player.text.split("\n")[1])
    await player.submit_form(words[-1 if "last" in player.goal else parse_first_integer(player.goal) - 1])


@register_policy("scroll-text")
async def enter_edge_word(player: Player) -> None:
    await player.submit_form(
        re.findall(r"\w+", await player.read_text(player.find_all("textbox")[0]))[-1 if "last" in player.goal else 0]
    )


@register_policy("scroll-text-2")
async def scroll_text(player: Player) -> None:
    await player.act_on_line("scroll", player.find_all("textbox")[0], player.match_goal("(top|bottom)")[0])
    await player.submit_form()


@register_policy("multi-layouts multi-orderings")
async def search_movies(player: Player) -> None:
    values = player.match_goal(r"for (.*) movies directed by (.*) from year (\d+)")
    for label, value in zip(("genre", "director", "year|date"), values, strict=True):
        await player.fill_line(
            [line for line in player.find_all("textbox") if re.search(label, line.name, re.I)][0], value
        )
    await player.submit_form()


@register_policy("use-autocomplete use-autocomplete-nodelay")
async def use_autocomplete(player: Player) -> None:
    start, end = [*player.quoted_texts, ""][:2]
    await player.fill_line(player.find_all("textbox")[0], start)
    await player.click_line(
        [line for line in player.find_all("clickable") if re.fullmatch(f"{start}.*(?<={end})", line.name)][0]
    )
    await player.submit_form()


@register_policy("use-spinner")
async def set_spinner(player: Player) -> None:
    for _ in range(abs(goal := parse_first_integer(player.goal))):
        await player.click_line(player.find_all("button")[0 if goal > 0 else 1])
    await player.submit_form()


async def set_slider(player: Player, index: int, goal: int) -> None:
    def read_value() -> int:
        return parse_first_integer(player.get_lines_after(player.find_by_hint("ui-slider")[index])[0].name)

    for _ in range(abs(goal - read_value())):
        await player.act_on_line(
            "press", player.find_by_hint("ui-slider")[index], "ArrowUp" if goal > read_value() else "ArrowDown"
        )


@register_policy("use-slider-2")
async def set_sliders(player: Player) -> None:
    for index, goal in enumerate(player.match_goal(r"(\d+),(\d+),(\d+)")):
        await set_slider(player, index, int(goal))
    await player.submit_form()


@register_policy("form-sequence")
async def set_slider_and_checkbox(player: Player) -> None:
    await set_slider(player, 0, parse_first_integer(player.goal))
    await player.fill_line(player.find_all("checkbox")[int(player.match_goal(r"the (\d)")[0]) - 1], True)
    await player.submit_form()


@register_policy("form-sequence-2")
async def set_radio_and_field(player: Player) -> None:
    radio, field = map(int, player.match_goal(r"(\d)\w\w radio.*(\d)\w\w textbox"))
    await player.fill_line(player.find_all("radio")[radio - 1], True)
    await player.fill_line(player.find_all("textbox")[field - 1], player.quoted_texts[0])
    await player.submit_form()


@register_policy("guess-number")
async def guess_number(player: Player) -> None:
    low, high = 0, 9
    while low <= high:
        await player.submit_form(middle := (low + high) // 2)
        page_text = await player.read_text()
        if "Correct" in page_text:
            return
        low, high = (middle + 1, high) if "higher" in page_text else (low, middle - 1)


@register_policy("odd-or-even")
async def classify_parity(player: Player) -> None:
    for odd, even in zip(player.find_all("button", "Odd"), player.find_all("button", "Even"), strict=True):
        await player.click_line(odd if parse_first_integer(player.get_lines_after(odd)[0].name) % 2 else even)
    await player.submit_form()


@register_policy("find-greatest")
async def click_greatest(player: Player) -> None:
    await player.click_line(max(player.find_all("clickable"), key=lambda line: parse_first_integer(line.name)))
    await player.submit_form()


@register_policy("buy-ticket")
async def buy_ticket(player: Player) -> None:
    durations = [int(hour) * 60 + int(minute) for hour, minute in re.findall(r"(\d+)h (\d+)m", player.text)]
    keys = (
        durations
        if "duration" in player.goal
        else [parse_first_integer(line.name) for line in player.find_all("button")]
    )
    await player.click_line(
        player.find_all("button")[keys.index(min(keys) if re.search("cheap|short", player.goal) else max(keys))]
    )


@register_policy("phone-book")
async def search_phone_book(player: Player) -> None:
    name, detail = player.match_goal(r"Find (\w+) .* their (\w+)")
    while not player.find_all("heading", name):
        await player.click_line(player.find_all("link", ">")[0])
    await player.click_line(player.find_all("clickable")[["phone", "email", "address"].index(detail)])


@register_policy("search-engine")
async def open_search_result(player: Player) -> None:
    page_index, result_index = divmod(int(player.match_goal(r"(\d+)\w\w search")[0]) - 1, 3)
    await player.submit_form(player.quoted_texts[0])
    if page_index:
        await player.click_line(player.find_all("link", str(page_index + 1))[0])
    await player.click_line(player.find_all("link")[result_index])


def find_post_icons(player: Player, user: str, hint: str) -> list[SnapshotLine]:
    post_indexes = [
        index for index, line in enumerate(player.page.lines) if user in line.name.split() and line.name != player.goal
    ]
    return [
        [line for line in player.page.lines[index:] if line in player.find_by_hint(hint)][0] for index in post_indexes
    ]


@register_policy("social-media")
async def use_post_menu(player: Player) -> None:
    [user], [label] = player.match_goal(r"(@\w+)"), player.quoted_texts
    has_own_icon = label in ("Reply", "Retweet", "Like")
    icon = find_post_icons(player, user, label.lower() if has_own_icon else "more")[0]
    if (await player.click_line(icon)).is_error:  # an icon has no size while its hover image loads
        await player.click_line(icon)
    if not has_own_icon:
        await player.click_line([line for line in player.find_all("clickable") if line.name.startswith(label)][-1])


@register_policy("social-media-all social-media-some")
async def click_post_icons(player: Player) -> None:
    max_count = None if " all " in player.goal else parse_first_integer(player.goal)
    for icon in find_post_icons(player, player.match_goal(r"(@\w+)")[0], player.quoted_texts[0].lower())[:max_count]:
        await player.click_line(icon)
    await player.submit_form()


@register_policy(
    "email-inbox email-inbox-delete email-inbox-forward email-inbox-important email-inbox-noscroll"
    " email-inbox-reply email-inbox-star-reply"
)
async def handle_email(player: Player) -> None:
    [sender] = player.match_goal(r"by (\w+)")
    mail = [line for line in player.find_all("clickable") if line.name.startswith(f"{sender} ")][0]
    if icon := re.search("(trash|star) icon", player.goal):
        await player.click_line(
            [line for line in player.get_lines_after(mail) if line in player.find_by_hint(icon[1])][0]
        )
        return
    await player.click_line(mail)
    await player.click_line(player.find_all("clickable", "Reply" if player.quoted_texts else "Forward")[0])
    await player.fill_line(
        player.find_all("textbox")[0],
        player.quoted_texts[0] if player.quoted_texts else player.match_goal(r"to (\w+)\.$")[0],
    )
    await player.click_line(player.find_by_hint("send")[0])


@register_policy("terminal")
async def delete_file_in_terminal(player: Player) -> None:
    async def run_command(command: str) -> None:
        await player.act_on_line("type", player.find_all("textbox")[0], command)
        await player.act_on_line("press", player.find_all("textbox")[0], "Enter")

    await run_command("ls")
    files = re.findall(r"ls\n(.*)", await player.read_text())[0].split()
    extensions = re.findall(r"extension (\.\w+)", player.goal)
    await run_command(
        "rm " + [name for name in files if (name.endswith(extensions[0]) if extensions else "." not in name)][0]
    )


@register_policy("ascending-numbers")
async def click_ascending(player: Player) -> None:
    await player.click_line(player.find_all("clickable", "1")[0])
    for line in player.find_all("clickable")[:4]:
        await player.click_line(line)


@register_policy("drag-box")
async def drag_box(player: Player) -> None:
    await player.act_on_line("drag", player.find_all("clickable", "s")[0], player.find_all("clickable", "L")[0].ref)
    await player.submit_form()


@register_policy("generate-number")
async def generate_number(player: Player) -> None:
    def matches_goal(value: int) -> bool:
        bounds = re.findall(r"(less|greater) than (\d+)", player.goal)
        is_in_bounds = all(value < int(limit) if side == "less" else value > int(limit) for side, limit in bounds)
        return is_in_bounds and ("odd" if value % 2 == 0 else "even") not in player.goal

    for _ in range(100):
        text_lines = (await player.click_line(player.find_all("button", "Generate")[0])).find_lines("text")
        if text_lines and matches_goal(parse_first_integer(text_lines[0].name)):
            break
    await player.submit_form()
