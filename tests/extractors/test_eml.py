from email.message import EmailMessage
from email.mime.image import MIMEImage
from email.mime.multipart import MIMEMultipart
from email.mime.text import MIMEText

import pytest

from creditqc.extractors import extract, limits, registry
from tests.extractors.files import email, pdf, problem_of, text_of
from tests.extractors.pictures import saved, typed

LOGO = saved(typed("ACME", page=(200, 100)))
SUBJECT = "Subject: Rückgabe\n\n"


def read(message):
    return text_of(message.as_bytes(), "a.eml").removeprefix(SUBJECT)


def parts(subtype, *children):
    return MIMEMultipart(subtype, _subparts=children)


def both(plain, formatted):
    return parts("alternative", MIMEText(plain), MIMEText(formatted, "html"))


def test_an_email_gives_its_subject_and_body_and_not_the_day_it_was_sent():
    assert text_of(bytes(email("Zwei zurück")), "a.eml") == SUBJECT + "Zwei zurück"
    assert read(email("<style>p{color:red}</style><p>Two\nback</p>Hi", "html")) == "Two back\nHi"
    assert read(email("See file", pdf=pdf("Returned"), txt=b"")) == "See file\n\nReturned"
    assert text_of(b"Subject: Refused\n\n", "a.eml") == "Subject: Refused"


def test_windows_text_under_another_name_keeps_its_euro_sign():
    data = b"Content-Type: text/plain; charset=iso-8859-1\n\n\x8050 zur\xfcck"
    assert text_of(data, "a.eml") == "€50 zurück"


def test_every_part_of_a_body_that_is_split_around_a_picture_is_read():
    split = [MIMEText("Billed twice."), MIMEImage(LOGO), MIMEText("<p>No credit.</p>", "html")]
    assert read(parts("mixed", *split)) == "Billed twice.\n\nNo credit."


def test_the_formatted_version_may_be_split_too():
    formatted = [MIMEText("Billed twice.", "html"), MIMEImage(LOGO), MIMEText("No credit.", "html")]
    message = parts("alternative", MIMEText("Billed twice."), parts("mixed", *formatted))
    assert read(message) == (
        "Billed twice.\n\n[Only in the formatted version of this email] No credit."
    )


def test_versions_that_differ_in_format_alone_give_the_plain_one():
    plain = "See *the\n> order* <https://example.com/7>.\n[cid:logo]\n1. Two back"
    formatted = """<div hidden>Two back</div><p>See <a href="https://example.com/7">the order</a>.
    <ol><li>Two back</ol>"""
    assert read(both(plain, formatted)) == plain


@pytest.mark.parametrize(
    "plain", ["We were billed\ntwice, content.", "We were billed twice and so"]
)
def test_the_plain_version_does_not_bring_struck_words_back(plain):
    text = read(both(plain, "<p>We were <s>billed twice,</s> content.</p>"))
    assert text.startswith("We were content.")
    assert "twice" not in text


@pytest.mark.parametrize("amount", ["$140.00", "$14"])
def test_a_figure_that_differs_between_the_versions_is_given_both_ways(amount):
    text = read(both("Agreed: $14,000", f"<p>Agreed: {amount}</p>"))
    assert text.endswith(f"000\n\n[Only in the formatted version of this email] Agreed: {amount}")


def test_a_line_that_only_the_plain_version_has_is_kept():
    text = read(both("$500 $50\nNo credit.", "<s>$500</s> $50"))
    assert text == "$50\n\n[Only in the plain version of this email] No credit."


@pytest.mark.parametrize("logo", [LOGO, b"not a picture"], ids=["sound", "damaged"])
def test_a_logo_a_signature_and_a_business_card_spoil_nothing(logo):
    message = email("Two back")
    message.add_related(logo, "image", "png", cid="<logo>", disposition="inline")
    message.add_attachment(b"\x30\x82", "application", "pkcs7-signature", filename="smime.p7s")
    message.add_attachment("BEGIN:VCARD", subtype="vcard", filename="dana.vcf")
    assert read(message) == "Two back"


def test_a_screenshot_set_in_the_body_needs_ocr():
    message = email("See below")
    screenshot = saved(typed("The credit is refused."))
    message.add_related(screenshot, "image", "png", cid="<a>", disposition="inline")
    found = extract(bytes(message), "a.eml")
    assert (found.text, found.needs_ocr) == ("", True)
    assert found.problem


def forwarded(times):
    message = email("Refused")
    for _ in range(times):
        cover = EmailMessage()
        cover.set_content("See")
        cover.add_attachment(message)
        message = cover
    return message


def test_forwarded_messages_are_read_to_a_limit():
    assert read(forwarded(limits.NESTING)).endswith("Refused")
    assert "limit of 8 levels" in problem_of(bytes(forwarded(limits.NESTING + 1)), "a.eml")


def test_a_message_that_is_enclosed_in_base64_is_read():
    message = email("See")
    message.add_attachment(bytes(email("Refused")), "message", "x", filename="b.eml")
    data = bytes(message).replace(b"message/x", b"message/rfc822")
    assert text_of(data, "a.eml").endswith("Refused")


def test_an_enclosure_that_cannot_be_read_is_named_even_after_a_scan():
    data = bytes(email("See", pdf=pdf(None), docx=b"PK"))
    assert problem_of(data, "a.eml") == (
        "it encloses 'file.docx', and it cannot be opened as a Word document"
    )


def test_too_many_enclosures_are_refused():
    files = {f"{number}.txt": b"x" for number in range(limits.ENCLOSURES + 1)}
    assert "limit of 100 enclosed files" in problem_of(bytes(email("See", **files)), "a.eml")


def test_only_a_plain_message_with_ordinary_headers_is_opened_without_a_worker():
    assert registry.is_quick(bytes(email("Two back")).replace(b"\n", b"\r\n"), "a.eml")
    assert not registry.is_quick(bytes(email("See", txt=b"x")), "a.eml")
    assert not registry.is_quick(b"Content-Type: text/plain" + b";" * 9000 + b"\n\nx", "a.eml")


def test_a_message_that_is_cut_off_or_encrypted_is_unread():
    whole = parts("mixed", MIMEText("Billed twice."), MIMEText("But no credit.")).as_bytes()
    assert "cut off" in problem_of(whole[: whole.index(b"But")], "a.eml")
    assert "encrypted" in problem_of(b"Content-Type: application/pkcs7-mime\n\nMIAG", "a.eml")
