"""Records a task in one call, and builds the small pages that baseline tests replay it on."""

from tests.kit.routines import RoutineClient


async def record_task(agent, url, *actions):
    """Each action is `(name,)` or `(name, role, row)` for a click, or `{name: value}` for a fill of any field."""
    routine = await RoutineClient.start_recording(agent, url)
    for action in actions:
        if isinstance(action, dict):
            for name, value in action.items():
                [line] = [line for line in (await agent.take_snapshot(find=name)).find_lines(name=name) if line.ref]
                await routine.fill(name, value, line.role)
        else:
            await routine.click(*action)
    return routine


def build_form(fields, *, heading="Request", before="", action="/submit"):
    return f"""{before}<h1>{heading}</h1><form method=post action={action}>
      <p><label>Subject <input name=subject></label></p>{fields}
      <p style="margin-top:70px"><button>Submit</button></p></form>"""


def build_fetch_form(script, *, extra=""):
    """`script` is the body of an async click handler, in which `subject` is the field's value."""
    return f"""<h1>Request</h1>{extra}<p><label>Subject <input id=field></label></p>
      <p style="margin:70px 0"><button id=go>Submit</button></p><p id=note role=status></p>
      <script>go.onclick = async () => {{ const subject = field.value; {script} }}</script>"""


async def save_subject_task(agent, url):
    routine = await record_task(agent, url, {"Subject": "Printer jam"}, ("Submit",))
    return await routine.draft_and_save(subject="Printer jam")


def list_differences(reply):
    """Return the lines that an approval lists as differing from the recording."""
    lines = reply.text.partition("differs from the recording:\n")[2].split("\n")
    return [line.strip() for line in lines if line.startswith("  ")]
