"""A routine as a tree of typed nodes, and the paths that identify positions in it.

The stored format is a flat list of steps, each with the ids of its enclosing blocks. `build_program` derives the tree,
in which consecutive sign-in steps form a block too.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby

from surefoot.routines.schema.routine import Block, Step


@dataclass(frozen=True)
class ActionStep:
    """A leaf that performs one `Step`. A run can repair that step, so the node holds only its id."""

    id: str


@dataclass(frozen=True)
class SignInBlock:
    """Steps that run only on a sign-in page, either in sequence or to recover from an expired session."""

    id: str
    body: tuple[Node, ...]


@dataclass(frozen=True)
class IfBlock:
    id: str
    body: tuple[Node, ...]
    block: Block


@dataclass(frozen=True)
class ForEachBlock:
    id: str
    body: tuple[Node, ...]
    """The steps of one iteration, between an `IterationStart` and an `IterationEnd`."""
    block: Block


@dataclass(frozen=True)
class IterationStart:
    """Prepares the page for a record. It is the checkpoint of an iteration that has set no other."""

    id: str


@dataclass(frozen=True)
class IterationEnd:
    id: str


Node = ActionStep | SignInBlock | IfBlock | ForEachBlock | IterationStart | IterationEnd


@dataclass(frozen=True)
class PathFrame:
    node_id: str
    key: str = ""
    """For a block, identifies this entry into it. Empty if the block was entered in sequence."""


@dataclass(frozen=True)
class StepPath:
    """A position in a program: one frame for each enclosing block, then one for the node."""

    frames: tuple[PathFrame, ...] = ()

    @property
    def node_id(self) -> str:
        return self.frames[-1].node_id

    @property
    def parent(self) -> StepPath:
        return StepPath(self.frames[:-1])

    def append_frame(self, node_id: str) -> StepPath:
        return StepPath((*self.frames, PathFrame(node_id)))

    def replace_key(self, key: str) -> StepPath:
        """Return the path with `key` in its last frame."""
        return StepPath((*self.frames[:-1], PathFrame(self.node_id, key)))


END = StepPath()
"""The position after the last node. It is also the parent of the top-level nodes."""


def get_children(node: Node) -> Sequence[Node]:
    return node.body if isinstance(node, SignInBlock | IfBlock | ForEachBlock) else ()


def walk_nodes(nodes: Sequence[Node], parent: StepPath = END) -> Iterator[tuple[StepPath, Node]]:
    """Yield `nodes` and their descendants in program order, each with its path."""
    for node in nodes:
        path = parent.append_frame(node.id)
        yield path, node
        yield from walk_nodes(get_children(node), path)


@dataclass(frozen=True)
class _Location:
    node: Node
    path: StepPath
    order: int
    step_index: int


class Program:
    """A tree of nodes with unique ids, indexed for navigation."""

    def __init__(self, nodes: Iterable[Node]) -> None:
        self.nodes = tuple(nodes)
        self._locations: dict[str, _Location] = {}
        self._step_paths: list[StepPath] = []
        for order, (path, node) in enumerate(walk_nodes(self.nodes)):
            self._locations[node.id] = _Location(node, path, order, len(self._step_paths))
            if isinstance(node, ActionStep):
                self._step_paths.append(path)

    @property
    def first_path(self) -> StepPath:
        return END.append_frame(self.nodes[0].id) if self.nodes else END

    def get_node(self, path: StepPath) -> Node | None:
        """Return the node at `path`, or None for END."""
        return None if path == END else self._locations[path.node_id].node

    def find_next_sibling(self, path: StepPath) -> StepPath | None:
        parent = self.get_node(path.parent)
        sibling_ids = [node.id for node in (get_children(parent) if parent else self.nodes)]
        next_index = sibling_ids.index(path.node_id) + 1
        return path.parent.append_frame(sibling_ids[next_index]) if next_index < len(sibling_ids) else None

    def get_successor(self, path: StepPath) -> StepPath:
        """Return the position after the node at `path`, leaving each block that the node ends."""
        if path == END:
            return END
        return self.find_next_sibling(path) or self.get_successor(path.parent)

    def is_before(self, first: StepPath, second: StepPath) -> bool:
        """Return whether `first` precedes `second` in program order."""
        if END in (first, second):
            return first != END
        return self._locations[first.node_id].order < self._locations[second.node_id].order

    def get_step_index(self, path: StepPath) -> int:
        """Return the number of action steps that precede `path`."""
        return len(self._step_paths) if path == END else self._locations[path.node_id].step_index

    def get_step_path(self, step_index: int) -> StepPath:
        """Return the path of the action step at `step_index`, or END if there is none."""
        return self._step_paths[step_index] if step_index < len(self._step_paths) else END

    def list_step_indexes(self, node: Node) -> range:
        """Return the indexes of the action steps in `node`."""
        start = self._locations[node.id].step_index
        return range(start, start + sum(isinstance(part, ActionStep) for _, part in walk_nodes([node])))

    def list_loop_ids(self, step_index: int) -> list[str]:
        """Return the ids of the loops around the step at `step_index`, outermost first."""
        nodes = (self._locations[frame.node_id].node for frame in self.get_step_path(step_index).frames)
        return [node.id for node in nodes if isinstance(node, ForEachBlock)]

    def find_step_index(self, step_id: str) -> int | None:
        location = self._locations.get(step_id)
        return location.step_index if location else None


def build_program(steps: Sequence[Step], blocks: Mapping[str, Block] = frozendict()) -> Program:
    return Program(_build_nodes(steps, blocks, 0))


def _build_nodes(steps: Sequence[Step], blocks: Mapping[str, Block], depth: int) -> Iterator[Node]:
    for block_ids, group in groupby(steps, key=lambda step: step.block_ids[depth : depth + 1]):
        if not block_ids:
            yield from _build_leaves(list(group))
            continue
        [block_id], body = block_ids, tuple(_build_nodes(list(group), blocks, depth + 1))
        if (block := blocks[block_id]).kind == "if":
            yield IfBlock(block_id, body, block)
        else:
            yield ForEachBlock(
                block_id, (IterationStart(f"start:{block_id}"), *body, IterationEnd(f"end:{block_id}")), block
            )


def _build_leaves(steps: Sequence[Step]) -> Iterator[Node]:
    for is_sign_in, group in groupby(steps, key=lambda step: step.is_sign_in):
        leaves = tuple(ActionStep(step.id) for step in group)
        yield from [SignInBlock(f"sign-in:{leaves[0].id}", leaves)] if is_sign_in else leaves
