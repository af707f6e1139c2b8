"""The merging of pages, and the identity of records."""

from hypothesis import given
from hypothesis import strategies as st

from surefoot.routines.extraction import identity
from surefoot.routines.extraction.merger import PageMerger
from surefoot.routines.storage.list_files import ListRecord
from tests.kit.properties import seeded


def merge_pages(pages, totals=()):
    merger = PageMerger(["name"])
    for number, names in enumerate(pages, 1):
        merger.add_rows(
            [{"values": [name], "links": [], "key": "", "text": name} for name in names], "", number, may_overlap=True
        )
    return [record.fields["name"] for record in merger.list_records(totals)]


@seeded
@given(st.integers(1, 40), st.integers(2, 8), st.data())
def test_overlapping_pages_give_each_record_once(record_count, page_size, data):
    names, pages, start = [f"name {index}" for index in range(record_count)], [], 0
    while start < record_count:
        pages.append(names[start : start + page_size])
        start += data.draw(st.integers(1, page_size))

    assert merge_pages(pages) == names


@seeded
@given(st.lists(st.sampled_from("abc"), min_size=1, max_size=20), st.integers(1, 5))
def test_equal_records_are_all_kept_if_the_total_counts_them(names, page_size):
    pages = [names[start : start + page_size] for start in range(0, len(names), page_size)]

    assert merge_pages(pages, [len(names)]) == names


def test_identity_is_a_stable_part_of_a_link_or_else_a_unique_column_or_else_all_fields():
    def select_identity(*rows):
        records = [
            ListRecord({"#": str(number), "Amount": f"${number}.00", "Name": name}, links)
            for number, (name, *links) in enumerate(rows, 1)
        ]
        return identity.get_identity(records[0], identity.select_identity_names(records))

    assert select_identity(("a", "http://a.test/x?page=1&id=7"), ("a", "http://a.test/x?page=1&id=8")) == ("7",)
    assert select_identity(("a", "http://a.test/help"), ("b", "http://a.test/help")) == ("a",)
    assert select_identity(("a",), ("a",)) == ("$1.00", "a")


@seeded
@given(st.lists(st.sampled_from("ab"), max_size=8), st.integers(0, 8))
def test_key_of_a_record_survives_the_removal_of_earlier_ones(names, removed_count):
    def compute_keys(texts):
        identities = [(text,) for text in texts]
        return list(
            map(identity.compute_record_key, identities, identity.count_later_duplicates(identities), strict=True)
        )

    assert len(set(compute_keys(names))) == len(names)
    assert compute_keys(names[removed_count:]) == compute_keys(names)[removed_count:]
