"""`apply_transition`, the pure function that changes a run's position."""

from hypothesis import given
from hypothesis import strategies as st
from pydantic import TypeAdapter

from surefoot.routines.replay.state import (
    Advance,
    Committed,
    Enter,
    Restart,
    Retry,
    RunState,
    SignIn,
    SkipThrough,
    Stop,
    apply_transition,
    create_initial_state,
)
from surefoot.routines.schema.nodes import END, ActionStep, Program, SignInBlock, build_program, walk_nodes
from surefoot.routines.schema.routine import Step
from tests.kit.properties import seeded

PAGE_URL = "https://shop.test/orders"
STATE_ADAPTER = TypeAdapter(RunState)

step_kinds = st.lists(st.sampled_from(["plain", "commit", "signin"]), min_size=1, max_size=8)
urls = st.sampled_from([None, "about:blank", PAGE_URL])
outputs = st.dictionaries(st.sampled_from(["total", "name"]), st.text("ab", max_size=2)).map(frozendict)


def build_test_program(kinds):
    """Return a program whose step ids are each kind followed by its index, such as `commit2`."""
    steps = [Step(id=f"{kind}{index}", action="click", is_sign_in=kind == "signin") for index, kind in enumerate(kinds)]
    return build_program(steps)


def list_step_paths(program, kind):
    return [path for path, node in walk_nodes(program.nodes) if node.id.startswith(kind)]


def draw_transition(data, program, state):
    """Draw any transition that an executor could return in `state`."""
    node = program.get_node(state.path)
    if isinstance(node, SignInBlock):
        return Enter()
    options = [st.just(Retry()), st.just(Restart())]
    if node:
        options += 3 * [st.builds(Advance, outputs, st.sampled_from([None, "before", "after"]), urls)]
    if commit_paths := list_step_paths(program, "commit"):
        options.append(st.builds(SkipThrough, st.sampled_from(commit_paths), urls, st.booleans(), outputs))
    if sign_in_paths := list_step_paths(program, "signin"):
        options.append(st.builds(SignIn, st.sampled_from(sign_in_paths)))
    transition = data.draw(data.draw(st.sampled_from(options)))
    is_committed = node and node.id.startswith("commit") and data.draw(st.booleans())
    return Committed(data.draw(urls), transition) if is_committed else transition


def generate_history(data, program):
    """Yield (state, transition, next state) for a sequence of drawn transitions."""
    state = create_initial_state(program, {"name": "Ada"})
    for _ in range(15):
        transition = draw_transition(data, program, state)
        next_state = apply_transition(program, state, transition)
        yield state, transition, next_state
        state = next_state


def apply_transitions(program, *transitions):
    state = create_initial_state(program, {})
    for transition in transitions:
        state = apply_transition(program, state, transition)
    return state


@seeded
@given(step_kinds, st.data())
def test_no_transition_returns_to_or_before_a_commit(kinds, data):
    program, commit_paths = build_test_program(kinds), []
    for state, transition, next_state in generate_history(data, program):
        if isinstance(transition, Committed):
            commit_paths.append(state.path)
            transition = transition.then
        if isinstance(transition, SkipThrough):
            commit_paths.append(transition.path)

        assert not program.is_before(next_state.checkpoint.path, state.checkpoint.path)
        assert all(program.is_before(path, next_state.checkpoint.path) for path in commit_paths)
        if next_state.is_recovering_sign_in:
            assert next_state.path.node_id.startswith("signin")
        else:
            assert all(program.is_before(path, next_state.path) for path in commit_paths)


@seeded
@given(step_kinds, st.data())
def test_state_restored_from_json_gives_the_same_next_state(kinds, data):
    program = build_test_program(kinds)
    for state, transition, next_state in generate_history(data, program):
        restored = STATE_ADAPTER.validate_json(STATE_ADAPTER.dump_json(state))

        assert apply_transition(program, restored, transition) == next_state


@seeded
@given(step_kinds)
def test_enter_and_advance_visit_every_step_once_in_order(kinds):
    program = build_test_program(kinds)
    state, step_indexes = create_initial_state(program, {}), []
    while node := program.get_node(state.path):
        if isinstance(node, ActionStep):
            step_indexes.append(program.get_step_index(state.path))
        state = apply_transition(program, state, Advance() if isinstance(node, ActionStep) else Enter())

    assert step_indexes == list(range(len(kinds)))


def test_advance_leaves_every_block_that_a_step_ends():
    program = Program([SignInBlock("outer", (SignInBlock("inner", (ActionStep("a"),)),)), ActionStep("b")])

    assert apply_transitions(program, Enter(), Enter(), Advance()).path.node_id == "b"


def test_sign_in_recovery_ends_with_a_restart_from_the_checkpoint():
    program = build_test_program(["signin", "signin", "commit", "plain", "plain"])
    commit = Committed(PAGE_URL, Advance())
    interruption = [Enter(), Advance(), Advance(), commit, Advance(), SignIn(program.get_step_path(0))]

    state = apply_transitions(program, *interruption, Advance(), Advance())

    assert (state.path.node_id, state.entry_url, state.is_recovering_sign_in) == ("plain3", PAGE_URL, False)


def test_output_shadows_parameter_and_leaves_previous_state_unchanged():
    program = build_test_program(["plain"])
    state = create_initial_state(program, {"name": "Ada"})

    next_state = apply_transition(program, state, Advance(frozendict(name="Bob")))

    assert (state.variables["name"], next_state.variables["name"], next_state.path) == ("Ada", "Bob", END)


def test_stop_keeps_the_position_unless_it_names_one():
    program = build_test_program(["plain", "plain"])

    assert apply_transitions(program, Stop("aborted")).path == program.first_path
    assert apply_transitions(program, Stop("done", END)).path == END
