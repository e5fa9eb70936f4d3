import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from scoring.dataflow import syntax
from scoring.dataflow.errors import ProgramError
from tests.calendar_programs import WEEK, talk


def plain(tree):
    if isinstance(tree, syntax.Call):
        return tree.name, [(key, plain(value)) for key, value in tree.arguments]
    return ("$", tree.name) if isinstance(tree, syntax.Variable) else tree.text


@pytest.mark.parametrize(
    ("program", "tree"),
    [
        (" : start ( $ x0 )\n", (":start", [("", ("$", "x0"))])),
        ("f(Event? (), Event??())", ("f", [("", ("Event?", [])), ("", ("Event??", []))])),
        ("MD(day= 1 ,\n month =MAY)", ("MD", [("day", "1"), ("month", "MAY")])),
        ("f(  Zoë's R & D: 1/2? )", ("f", [("", "Zoë's R & D: 1/2?")])),
        (r'f("a, (b) = \"c\" \\")', ("f", [("", 'a, (b) = "c" \\')])),
        ('f($5 lunch, $x y, "Jaws" night)', ("f", [("", "$5 lunch"), ("", "$x y"), ("", '"Jaws" night')])),
    ],
)
def test_programs_parse(program, tree):
    assert plain(syntax.parse(program)) == tree


@pytest.mark.parametrize(
    ("program", "kind", "line", "column", "says"),
    [
        ("", "syntax", 1, 1, "empty"),
        ("just words", "syntax", 1, 1, "is a call"),
        ("FindEvents(\n  has_subject(a)", "syntax", 2, 17, "ends too soon"),
        ("Today())", "syntax", 1, 8, "')' can't stand here"),
        ("AND(Today(),)", "syntax", 1, 13, "can't stand here"),
        ('has_subject("open)', "syntax", 1, 13, "quoted text"),
        ("has_subject(a\0b)", "syntax", 1, 14, "NUL"),
        ("has_subject(a\ud83db)", "syntax", 1, 14, "half of a character"),
        ("has_subject(😀) x", "syntax", 1, 16, "'x'"),
        ("FindEvents(\n starts_at(Tomorow()))", "unknown", 2, 12, "Did you mean Tomorrow?"),
        ("__import__(os)", "unknown", 1, 1, "no function called __import__"),
        ("do(starts_at($x0), Let(x0, Today()))", "unknown", 1, 14, "$x0 has no value"),
        ("do(:start(FindEvents(has_subject(none))), Nope())", "unknown", 1, 43, "Nope"),
        ("Today(1)", "argument", 1, 7, "too many arguments"),
        ("MD(month=MAY)", "argument", 1, 1, "lacks its day"),
        ("MD(month=MAY, dya=1)", "argument", 1, 19, "takes month, day"),
        ("MD(day=1, day=2)", "argument", 1, 15, "twice"),
        ("MD(month=FEBRUARY, day=30)", "argument", 1, 1, "no such day"),
        ("NumberPM(noon)", "argument", 1, 10, "Expected a number"),
        ("starts_at(toHours(1))", "argument", 1, 11, "Expected a date"),
        ("toDays(1e300)", "argument", 1, 1, "out of range"),
        ("Let(Today(), 1)", "argument", 1, 1, "a name and a value"),
        ("Yield(" * 51 + "1" + ")" * 51, "limit", 1, 1, "50 deep"),
        ("f(" * 3000 + ")" * 3000, "limit", 1, 5899, "50 deep"),
        ("has_subject(" + "a" * 10_000 + ")", "limit", 1, 10_001, "10,000 characters"),
    ],
    ids=lambda value: ascii(value)[:30],
)
def test_a_faulty_program_gets_a_located_error(program, kind, line, column, says):
    execution = talk(program)
    assert (execution.error.kind, execution.error.line, execution.error.column) == (kind, line, column)
    assert says in execution.reply
    assert execution.model_dump_json()


texts = st.text(st.characters(exclude_categories=["Cs"], exclude_characters="\0") | st.sampled_from('"\\$(),= \n'))
names = st.from_regex(r":?[A-Za-z_][A-Za-z0-9_]{0,5}\?{0,2}", fullmatch=True)
keys = st.sampled_from(["", "", "date", "time2"])


def call_of(values):
    return st.tuples(names, st.lists(st.tuples(keys, values), max_size=3))


def written(tree, gap):
    if isinstance(tree, str):
        return syntax.literal(tree)
    name, arguments = tree
    parts = [f"{key}{gap}={gap}" * bool(key) + written(value, gap) for key, value in arguments]
    return f"{name}{gap}({gap}{f'{gap},{gap}'.join(parts)}{gap})"


@settings(max_examples=100)
@given(call_of(st.recursive(texts, call_of, max_leaves=6)), st.sampled_from(["", " ", "\n\t "]))
def test_any_tree_is_read_back_whatever_its_text_and_spacing(tree, gap):
    assert plain(syntax.parse(written(tree, gap))) == tree


pieces = st.sampled_from(["AND(", "DeleteEvent(", "Today(", "(", ")", ")", ",", "=", '"', "\\", "$x", ":", "?", " "])


@settings(max_examples=300)
@given(st.lists(pieces | st.text(max_size=3), max_size=12).map("".join))
@pytest.mark.slow
def test_any_text_parses_or_is_refused_at_a_place_inside_it(program):
    try:
        assert syntax.parse(program).span == (len(program) - len(program.lstrip()), len(program.rstrip()))
    except ProgramError as error:
        assert 0 <= error.span[0] <= error.span[1] <= len(program)
        assert not talk(program, events=WEEK).difference
