import pytest
from hypothesis import given
from hypothesis import strategies as st

from peranssumm.checking.amounts import Amounts
from peranssumm.checking.contacts import Contacts
from peranssumm.checking.drugs import Drugs, is_drug
from peranssumm.text.facts import parse_quantities
from peranssumm.text.frequencies import frequencies


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("two and a half mg", [(2.5, "mg", None)]),
        ("1½ tablets, 1 1/2 tsp", [(1.5, "pill", None), (1.5, "teaspoon", None)]),
        ("two tablets and a half", [(2.5, "pill", None)]),
        ("one thousand two hundred and fifty mg", [(1250, "mg", None)]),
        ("three quarters of an hour", [(0.75, "hour", None)]),
        ("zero point two five mg", [(0.25, "mg", None)]),
        ("2,5 mg or 0,125 mg or 1,500 mg", [(2.5, "mg", None), (0.125, "mg", None), (1500, "mg", None)]),
        ("50 000 IU or 50k IU", [(50_000, "unit", None)] * 2),
        ("2 500 mg tablets", [(2, None, None), (500, "mg", None)]),
        ("1,2,3", [(1, None, None), (2, None, None), (3, None, None)]),
        ("10-15 mg/kg", [(10, "mg", "kg"), (15, "mg", "kg")]),
        ("two aspirin tablets, 5 milligram tablets", [(2, "pill", None), (5, "mg", None)]),
        ("at that point one left", [(1, None, None)]),
    ],
)
def test_quantities_are_parsed(text, expected):
    assert [(each.value, each.unit, each.per) for each in parse_quantities(text)] == expected


@pytest.mark.parametrize(
    ("per_day", "texts"),
    [
        ((2,), ["b.i.d.", "BD", "twice daily", "2x/day", "every twelve hours", "q12h", "12-hourly", "twice-daily"]),
        ((3,), ["q8h", "t.i.d.", "three times a day", "3 times in 24 hours", "thrice in each 24 hours"]),
        ((1,), ["daily", "every morning", "10 mg a day", "10 mg/day", "once a day", "two a day", "six a day"]),
        ((6, 4), ["every 4 to 6 hours", "q4-6h"]),
        ((0.5,), ["every other day", "on alternate days", "every two days"]),
        ((1 / 7,), ["weekly", "each week", "once a week", "on Mondays"]),
        ((4 / 7,), ["4 days a week", "four nights each week", "four physio sessions per week", "4 visits weekly"]),
        ((1 / 3650,), ["once a decade", "every ten years"]),
        ((1 / 180,), ["six-monthly", "every six months"]),
        ((1 / 90,), ["quarterly", "every three months"]),
        ((2 / 365,), ["a couple of times a year", "twice yearly"]),
        ((12,), ["every couple of hours", "every 2 hours"]),
        ((4, 3), ["every six hours at first, then every eight."]),
        ((1,), ["ten minute walks every day", "two 50 milligram doses daily"]),
        (
            (),
            [
                "every one of them",
                "every two.",
                "for a week",
                "half an hour",
                "a quarter of an hour",
                "2 g an hour before",
                "3 days later",
            ],
        ),
    ],
)
def test_frequencies_are_parsed(per_day, texts):
    for text in texts:
        assert [value for each in frequencies(text) for value in each.per_day] == pytest.approx(per_day), text


PIECES = [
    "0",
    "2",
    "1/2",
    "½",
    "٣",
    "9" * 400,
    ",",
    ".",
    " ",
    "-",
    "/",
    "mg",
    "q",
    "h",
    "x",
    "#",
    "a ",
    "every ",
    "day",
]
WORDS = ["half", "twice", "point ", "and ", "hundred", "fıve", "SİX", "daily", "once", "apart", "advil", "kg"]


@given(*[st.lists(st.sampled_from(PIECES + WORDS) | st.text(max_size=2), max_size=12).map("".join)] * 2)
def test_any_text_can_be_parsed(source, sentence):
    amounts = Amounts([source])
    assert all(each.reason for each in amounts.findings(sentence, [0]))
    assert isinstance(amounts.in_own_words(sentence, [0]), str)
    assert not list(amounts.findings(source, [0]))


REGIMEN = [
    "Take two 200mg tablets of ibuprofen every six hours, or a teaspoon of honey, for 5-10 days.",
    "I take methotrexate 15 mg weekly, at night, and metformin 500 mg b.i.d.",
    "I lost 10 kg.",
]


@pytest.mark.parametrize(
    ("sentence", "kinds"),
    [
        ("Take 400 mg of ibuprofen four times a day.", []),
        ("Take Advil at 0.2 g, six hours apart.", []),
        ("Use 1 tsp of honey for ten days.", []),
        ("Three users agree, and one is unsure.", []),
        ("They take metformin daily.", []),
        ("They take 1,000 mg of metformin a day.", []),
        ("They lost 22 pounds.", []),
        ("They lost 10 pounds.", ["dose"]),
        ("Take 200 mcg.", ["dose"]),
        ("Take 200 mg/kg.", ["dose"]),
        ("Go on for 5 weeks.", ["dose"]),
        ("They take 15 mg of metformin.", ["dose"]),
        ("They take methotrexate daily.", ["frequency"]),
        ("They take methotrexate twice a day.", ["frequency"]),
        ("They take 500 mg of metformin daily.", ["frequency"]),
        ("Take ibuprofen every hour.", ["frequency"]),
        ("They scored 85.", ["number"]),
    ],
)
def test_amounts_are_held_to_their_drug(sentence, kinds):
    assert [each.kind for each in Amounts(REGIMEN).findings(sentence, range(3))] == kinds


@pytest.mark.parametrize(
    ("sentence", "kinds"),
    [
        ("They take 5 mg of ramipril on top of aspirin 75 mg.", []),
        ("They take 75 mg of ramipril on top of aspirin 5 mg.", ["dose", "dose"]),
        ("They take 400 IU of vitamin D3 and 50 mcg of vitamin B12.", []),
        ("They take 50 mcg of vitamin D.", ["dose"]),
        ("They swim four times a week, on four days.", []),
        ("They swim twice a week.", ["frequency"]),
    ],
)
def test_doses_in_one_clause_vitamins_and_counted_days(sentence, kinds):
    source = ["I'm on aspirin 75 mg ramipril 5 mg, B12 50 mcg and vit D 400 IU.", "I swim 4 days a week."]
    assert [each.kind for each in Amounts(source).findings(sentence, range(2))] == kinds


@pytest.mark.parametrize(
    ("source", "sentence", "kinds"),
    [
        ("I train Tue, Thu and Sat.", "They train three times a week.", []),
        ("I train Tue, Thu and Sat.", "They train twice a week.", ["frequency"]),
        ("I take isotretinoin 40 mg and zinc 25 mg.", "They take 40 mg of zinc.", ["dose"]),
        ("I take losartan potassium 50 mg.", "They take 50 mg of losartan.", []),
        ("My resting pulse is 58.", "Their pulse is 58 a minute.", []),
        ("Take a sip every ten minutes.", "Take a sip every minute.", ["frequency"]),
    ],
)
def test_short_weekdays_minerals_and_unsaid_rates(source, sentence, kinds):
    assert [each.kind for each in Amounts([source]).findings(sentence, [0])] == kinds


@pytest.mark.parametrize(
    ("sentence", "named"),
    [
        ("Advil, acetaminophen, insulin, prednisone and doxycycline help, as do antibiotics and oats.", []),
        ("Try prednisolone.", ["prednisolone"]),
        ("Try Humalog.", ["humalog"]),
        ("Try Mounjaro or tofacitinib.", ["mounjaro", "tofacitinib"]),
    ],
)
def test_a_drug_may_go_by_another_of_its_names(sentence, named):
    drugs = Drugs("I use ibuprofin, Tylenol, Lantus, prednisone and doxy.")
    assert [each.text for each in drugs.findings(sentence)] == named


def test_ordinary_words_are_not_drugs():
    assert not any(map(is_drug, ["caps", "sits", "oats", "antibodies", "indicators", "sunscreen", "water"]))


@pytest.mark.parametrize(
    ("sentence", "kinds"),
    [
        ("See example.org/gout or call (800) 555-0199.", []),
        ("See https://example.org, and take 500-1000 mg.", []),
        ("See https://example.org/pills.", ["link"]),
        ("See ample.org or pills.example/buy.", ["link", "link"]),
        ("Write to sales@pills.example.", ["link"]),
        ("Call 1-800-555-0123.", ["number"]),
    ],
)
def test_links_and_phone_numbers_must_be_in_the_source(sentence, kinds):
    contacts = Contacts("Read https://www.example.org/gout/ first, or ring 1-800-555-0199.")
    assert [each.kind for each in contacts.findings(sentence)] == kinds
