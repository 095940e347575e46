import pytest
from paper.encoding import Encoding
from paper.types import BasicType, ListType, OptionalType, TupleType
from parsel import Selector

U = BasicType()
MENU = TupleType(U, ListType(TupleType(U, OptionalType(U))))
DELIMITERS = {
    "root": ("<html>", "</html>"),
    "root.1": ("<h1>", "</h1>"),
    "root.2": ('<ul class="dishes">', "</ul>"),
    "root.2.0": ("<li>", "</li>"),
    "root.2.0.1": ("<b>", "</b><br/>"),
    "root.2.0.2": ("<p>", "</p>"),
    "root.2.0.2.0": ("<i>", "</i>"),
}
ENCODING = Encoding(MENU, DELIMITERS)


@pytest.mark.parametrize(
    "build",
    [
        TupleType,
        lambda: TupleType(OptionalType(U)),
        lambda: TupleType(TupleType(U)),
        lambda: ListType(U),
        lambda: OptionalType(TupleType(U)),
        lambda: OptionalType(OptionalType(U)),
    ],
)
def test_types_outside_the_model_are_refused(build):
    with pytest.raises(TypeError):
        build()


def test_an_instance_becomes_a_page_and_a_null_keeps_its_delimiters():
    assert ENCODING.encode(("Lunch", [("Soup", "hot"), ("Pie", None)])) == (
        '<html><h1>Lunch</h1><ul class="dishes"><li><b>Soup</b><br/><p><i>hot</i></p></li>'
        "<li><b>Pie</b><br/><p></p></li></ul></html>"
    )


def test_data_stays_text():
    title = "</h1><script>1 &amp; 2</script>"
    assert Selector(ENCODING.encode((title, [("Pie", None)]))).css("h1::text").get() == title


@pytest.mark.parametrize(
    ("instance", "label"),
    [
        (("Lunch",), "root"),
        ((None, [("Pie", None)]), "root.1"),
        (("", [("Pie", None)]), "root.1"),
        (("Lunch", []), "root.2"),
        (("Lunch", ["Pie"]), "root.2.0"),
        (("Lunch", [("Pie", 3)]), "root.2.0.2.0"),
    ],
)
def test_a_misfit_names_its_node(instance, label):
    with pytest.raises(ValueError, match=f"^{label}: "):
        ENCODING.encode(instance)


def test_the_ufre_is_in_the_papers_notation():
    assert ENCODING.ufre() == (
        '<html><h1>Δ⁺</h1><ul class="dishes">'
        "(<li><b>Δ⁺</b><br/><p>(<i>Δ⁺</i>)?</p></li>)⁺</ul></html>"
    )


def test_delimiters_and_nodes_must_correspond():
    with pytest.raises(ValueError, match=r"no delimiters for root\.1"):
        Encoding(TupleType(U), {"root": ("<p>", "</p>")})
    with pytest.raises(ValueError, match=r"no node root\.3"):
        Encoding(MENU, DELIMITERS | {"root.3": ("<p>", "</p>")})


@pytest.mark.parametrize(
    ("label", "start", "end", "broken"),
    [
        ("root.1", "<br/>", "<hr/>", []),
        ("root.2", "<ul><b></b>", "</ul>", []),
        ("root.1", "<h1>", "</h2>", ["well-formed"]),
        ("root.1", "<b><i>", "</b></i>", ["well-formed"]),
        ("root.1", "</b>", "<b>", ["well-formed"]),
        ("root.1", "<br/>", "", ["well-formed"]),
        ("root.1", "<h1>Menu:", "</h1>", ["well-formed"]),
        ("root.2.0", "<hr/>", "<a></a>", ["wrapping"]),
        ("root.2", "<ul><LI><hr/></LI>", "</ul>", ["point-of-choice"]),
        ("root.2.0.2", "<br/>", "<i><img/></i>", ["wrapping", "point-of-choice"]),
    ],
)
def test_a_violation_names_its_node_and_constraint(label, start, end, broken):
    violations = Encoding(MENU, DELIMITERS | {label: (start, end)}).violations()
    assert [violation.constraint for violation in violations] == broken
    assert all(str(violation).startswith(f"{label} breaks") for violation in violations)
