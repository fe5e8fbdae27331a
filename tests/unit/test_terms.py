import pytest

from remnant_core.text.terms import terms


@pytest.mark.parametrize(
    ("query", "text"),
    [
        ("buying bikes", "She bought a bike"),
        ("cafe", "at the CAFÉ"),
        ("Ana", "Ana’s idea"),
        ("ZX-4471", "tag ZX-4471."),
        ("zx4471", "tag ZX-4471"),
        ("ZX-4471", "tag ＺＸ－４４７１"),
        ("4471", "tag zx4471"),
        ("retry_seconds", "set settings.retry_seconds to 3"),
        ("C++", "written in C++, mostly"),
        ("青岛", "我妹妹在青岛开了一家面包店"),
        ("猫", "我的猫很胖"),
        ("iphone", "我的iPhone坏了"),
        ("ラーメン", "昨日ラーメンを食べた"),
        ("서울", "나는 서울에서 산다"),
        ("แมว", "ฉันมีแมวสองตัว"),
        ("собака", "Я гуляю с собакой"),
        ("किताब", "मेरी किताब कहाँ है"),
        ("كتاب", "هذا كِتَاب جديد"),
        ("🐢", "my 🐢 sleeps"),
    ],
)
def test_a_query_shares_terms_with_text_in_other_forms_and_scripts(query, text):
    wanted = terms(query)
    assert set(wanted[:2]) & set(terms(text))


@pytest.mark.parametrize(("one", "other"), [("C++", "C#"), ("किताब", "कातिब"), ("ZX-4471", "ZY-4417")])
def test_near_spellings_share_none(one, other):
    assert not set(terms(one)) & set(terms(other))


def test_a_whole_identifier_is_a_term_of_its_own():
    assert set(terms("ZX-4471")) - set(terms("ZX-9920 and ZY-4471")) == {"zx4471"}


def test_stop_words_and_punctuation_give_no_terms():
    assert terms("What's that? I didn't, * ' \" ( _") == []
