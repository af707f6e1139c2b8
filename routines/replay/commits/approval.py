"""The approval request for a commit, and whether a grant still covers the page."""

from dataclasses import dataclass, field

from surefoot.core import lexicon
from surefoot.core.records import Page, Target
from surefoot.core.urls import get_origin
from surefoot.routines.events import Approval
from surefoot.routines.matching.step_checks import CheckResult
from surefoot.routines.replay.active_loop import ActiveLoop
from surefoot.routines.schema.routine import Step

_DISPLAYED_TARGET_FIELDS = {"role", "text", "row", "dialog", "form", "frame", "nearby_text"}

type _PageFingerprint = tuple[str, tuple[object, ...]]


@dataclass(frozen=True)
class ApprovalGrant:
    """Permission to perform one step as `approval` describes it."""

    step_id: str
    approval: Approval
    page_fingerprint: _PageFingerprint | None = None
    """The URL and the amounts that the page must still have, if they are compared."""


@dataclass
class ApprovalScope:
    """The approvals of a run that extend beyond one attempt. They cover only commits that are as recorded."""

    covers_all: bool = False
    max_record_count: int = 0
    """The number of records up to which `covers_all` extends to a loop that no approval has shown."""
    loops: list[ActiveLoop] = field(default_factory=list)
    """The loops that the run is in, outermost first."""
    preapproved_step_ids: set[str] = field(default_factory=set)
    """The steps that were approved with the commit that prepares them. Any pause clears it."""
    preapproved_amounts: frozenset[str] = frozenset()
    """The amounts on the page at that approval."""
    redirected_step_id: str = ""
    """The latest step that the site answered with a sign-in page, which used up its approval."""

    @property
    def covers_records(self) -> bool:
        """Whether `covers_all` extends to the records of the current loops."""
        is_within_limit = all(loop.record_count <= self.max_record_count for loop in self.loops)
        return self.covers_all and (is_within_limit or self.loops[0].is_approved)

    def approve_all(self) -> None:
        """Cover the later commits, and the records of the current loop."""
        self.covers_all = True
        for loop in self.loops[:1]:
            loop.is_approved = True

    def is_preapproved(self, step_id: str, page: Page) -> bool:
        """A page that shows a new amount asks by itself, even if a parameter explains that amount."""
        return step_id in self.preapproved_step_ids and self.preapproved_amounts.issuperset(_list_amounts(page))

    def apply_grant(self, grant: ApprovalGrant, page: Page) -> None:
        """Use up the preapproval of the granted step, or else preapprove the steps that `grant` covers."""
        if grant.step_id in self.preapproved_step_ids:
            self.preapproved_step_ids.remove(grant.step_id)
        else:
            self.preapproved_step_ids = {step.id for step in grant.approval.covered_steps}
            self.preapproved_amounts = frozenset(_list_amounts(page))


class ApprovalState:
    """The grant for one attempt at one step."""

    def __init__(self) -> None:
        self.is_invalidated = False
        """Whether the page has changed since an approval was requested."""
        self._grant: ApprovalGrant | None = None

    def add_grant(self, step_id: str, approval: Approval, page: Page) -> None:
        """Only the first grant is bound to the page's amounts, since a page with a ticker never stays the same."""
        self._grant = ApprovalGrant(step_id, approval, None if self.is_invalidated else _compute_fingerprint(page))

    def revoke_grant(self) -> None:
        self._grant = None

    def find_grant(self, step_id: str, approval: Approval, page: Page, *, is_preapproved: bool) -> ApprovalGrant | None:
        """Return a grant that covers `approval` on `page`. An explicit grant that no longer does is invalidated."""
        if self._grant is None:
            is_covered = is_preapproved and approval.is_as_recorded and not self.is_invalidated
            return ApprovalGrant(step_id, approval) if is_covered else None
        is_same_page = self._grant.page_fingerprint in (None, _compute_fingerprint(page))
        if not (is_same_page and _is_subset(approval, self._grant.approval)):
            self.is_invalidated, self._grant = True, None
        return self._grant


def build_approval(routine_site: str, check: CheckResult) -> Approval:
    """Return an approval request with the fields that the step's checks determine."""
    target = check.element.target if check.element else None
    return Approval(
        site=get_origin(check.page.url) if check.page.url.startswith("http") else routine_site,
        target=_reduce_target(target) if target else None,
        dialog_message=target.attrs.get("question") if target else check.question,
        is_element_chosen=check.get_check_result("element") == "chosen",
        is_restyled=check.get_check_result("picture") == "renewed",
    )


def _reduce_target(target: Target) -> Target:
    """Return the displayed parts of `target`. An element with no name is named by its other labels."""
    return Target(**target.model_dump(include=_DISPLAYED_TARGET_FIELDS), name=target.label)


def list_other_selected_rows(step: Step, page: Page) -> list[str]:
    """Return the other rows that a button for the selection would act on. Checkboxes that are saved are settings."""
    is_harmless = step.target and (step.target.row or lexicon.SAVE_LABEL.match(step.target.name))
    return [] if is_harmless or any(pattern.has_checked_rows for pattern in step.pages) else page.checked_rows


def _is_subset(requested: Approval, granted: Approval) -> bool:
    """Return whether `requested` asks for nothing beyond `granted`. An answer may have resolved some differences."""
    ignored: dict[str, object] = {"differences": [], "record_values": [], "other_record_fields": []}
    is_same = requested.model_copy(update=ignored) == granted.model_copy(update=ignored)
    return is_same and all(difference in granted.differences for difference in requested.differences)


def _compute_fingerprint(page: Page) -> _PageFingerprint:
    return page.url, _list_amounts(page)


def _list_amounts(page: Page) -> tuple[str, ...]:
    return tuple(lexicon.AMOUNT_TEXT.findall(page.text))
