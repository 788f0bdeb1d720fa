"""The languages that Whisper knows, and the ways in which people name them."""

import re
import unicodedata
from difflib import get_close_matches

from seehear.errors import ErrorCode, SeehearError

AUTO = "auto"

# Whisper's code, then the English name, then other names and codes.
_TABLE = """
af afrikaans; am amharic; ar arabic ara; as assamese; az azerbaijani; ba bashkir; be belarusian; bg bulgarian;
bn bengali bangla; bo tibetan; br breton; bs bosnian; ca catalan valencian; cs czech; cy welsh; da danish;
de german deutsch deu ger 德语 德文; el greek; en english eng 英语 英文 英語; es spanish español castilian spa 西班牙语;
et estonian; eu basque; fa persian farsi; fi finnish; fo faroese; fr french français fra fre 法语 法文; gl galician;
gu gujarati; ha hausa; haw hawaiian; he hebrew iw; hi hindi hin; hr croatian; ht haitian; hu hungarian; hy armenian;
id indonesian; is icelandic; it italian italiano ita; ja japanese jpn jp 日本語 日语 日文; jw javanese jv; ka georgian;
kk kazakh; km khmer; kn kannada; ko korean kor 한국어 韩语 韩文; la latin; lb luxembourgish; ln lingala; lo lao;
lt lithuanian; lv latvian; mg malagasy; mi maori; mk macedonian; ml malayalam; mn mongolian; mr marathi; ms malay;
mt maltese; my burmese myanmar; ne nepali; nl dutch flemish; nn nynorsk; no norwegian nb; oc occitan; pa punjabi;
pl polish; ps pashto; pt portuguese português por; ro romanian; ru russian русский rus 俄语; sa sanskrit; sd sindhi;
si sinhala; sk slovak; sl slovenian; sn shona; so somali; sq albanian; sr serbian; su sundanese; sv swedish;
sw swahili; ta tamil; te telugu; tg tajik; th thai; tk turkmen; tl tagalog filipino fil; tr turkish; tt tatar;
uk ukrainian; ur urdu; uz uzbek; vi vietnamese; yi yiddish; yo yoruba; yue cantonese 粤语 粵語;
zh chinese mandarin zho chi cmn cn 中文 汉语 漢語 普通话 国语 國語 简体中文 繁體中文
"""
_CODES = {name: names[0] for row in _TABLE.split(";") for names in [row.split()] for name in names}
_QUALIFIERS = ("simplified", "traditional", "american", "british", "brazilian")


def find_language(name: str) -> str | None:
    """Return Whisper's code for `zh`, `zh-CN`, `Chinese`, `中文` and the like, if it knows the language."""
    return _CODES.get(_find_main_word(name))


def _find_main_word(name: str) -> str:
    words = re.findall(r"[^\W_]+", unicodedata.normalize("NFKC", name).lower())
    return next((word for word in words if word not in _QUALIFIERS), "")


def language_code(name: str) -> str:
    """Return `auto` or the language's code. Raises `unknown_language` with a suggestion."""
    word = _find_main_word(name)
    if word == AUTO or not name.strip():
        return AUTO
    if word in _CODES:
        return _CODES[word]
    guess = "".join(f" Did you mean {close}?" for close in get_close_matches(word, _CODES, 1, 0.8))
    raise SeehearError(
        ErrorCode.UNKNOWN_LANGUAGE,
        f"Unknown language {name!r}.{guess} Use auto, a code such as en, zh or ja, or a name such as German.",
    )


def language_tag(name: str) -> str:
    """Return a tag such as `zh` or `pt-BR` for a code, which Whisper need not know, or for a language's name."""
    if tag := re.fullmatch(r"([a-z]{2,3})((?:[-_][a-z0-9]{2,8}){0,3})", name.strip().lower()):
        subtags = (each.title() if len(each) == 4 else each.upper() for each in re.findall("[a-z0-9]+", tag[2]))
        return "-".join([_CODES.get(tag[1], tag[1]), *subtags])
    if (code := language_code(name)) == AUTO:
        raise SeehearError(ErrorCode.UNKNOWN_LANGUAGE, "Name the language, such as zh or German.")
    return "zh-Hant" if code == "zh" and re.search("traditional|繁", name.lower()) else code


def is_chinese(code: str) -> bool:
    return code in ("zh", "yue")
