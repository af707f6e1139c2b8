"""The words with which a page describes the extent of a list."""

import re

_NUMBER = r"\d{1,3}(?:[.,' \u00a0\u202f]\d{3})+|\d{1,9}"
_OF = r"(?:of|out of|von|sur|de|di|van|z|av|из|/)"
GENERIC_RECORD_NOUN = re.compile(
    r"results?|records?|items?|entries|entry|rows?|matches|total|ergebnisse|einträge|treffer|résultats?|éléments?"
    r"|resultados?|registros?|risultati",
    re.I,
)
_RANGE_SEPARATOR = r" ?(?:[-–—]|to|bis|à|a) ?"
_RANGE_START = rf"(?:{_NUMBER})(?={_RANGE_SEPARATOR}\d{{1,3}}\s\d{{3}})|\d{{1,3}}(?:[.,']\d{{3}})+|\d{{1,9}}"
"""It has a space between its thousands only if the end has: in "100 401-500", 100 is the page size."""
RECORD_RANGE = re.compile(rf"({_RANGE_START}){_RANGE_SEPARATOR}({_NUMBER})(?: [^\W\d]+)? {_OF} ({_NUMBER})\b", re.I)
""""11-20 of 45"."""
SHOWN_COUNT = re.compile(rf"(?<![\w.,–-])({_NUMBER})(?: [^\W\d]+)? {_OF} ({_NUMBER})\b", re.I)
""""Showing 20 of 45"."""
COUNTED_NOUN = re.compile(
    rf"^\W*(?:(?:showing|found|total|all)\W* ){{0,2}}(?P<count>{_NUMBER})(?: (?:total"
    r"|matching))?(?: (?P<noun>[^\W\d]+))?"
    r"(?: (?:found|in total|total))?(?: \(.*\))?\W*$",
    re.I,
)
""""45 results", or "Total: 45"."""
PAGE_POSITION = re.compile(rf"\b(?:page|seite|página|pagina|strona) (\d{{1,6}}) ?{_OF} ?(\d{{1,6}})\b", re.I)
NEXT_CONTROL_LABEL = re.compile(
    r"\W*((go to )?(the )?next( page| \d+( \w+)?)?|older( \w+)?|(load|show|view|see) (\d+ )?more( \w+)?( \(.*\))?"
    r"|weiter|nächste( seite)?|mehr (laden|anzeigen)|(page )?suivante?|siguiente|próxim[ao]|volgende|następna"
    r"|далее|次へ)\W*"
    r"|[›»>→]+",
    re.I,
)
PREVIOUS_CONTROL_LABEL = re.compile(
    r"\W*((go to )?(the )?prev(ious)?( page)?|newer( \w+)?|vorherige( seite)?|(page )?précédente?|anterior|vorige)\W*",
    re.I,
)
EMPTY_LIST_TEXT = re.compile(
    r"^\W*(there (are|is) |you have )?(no|0|zero) (\w+ ){0,2}(\w+s|data|one|\w+ found)\b|^\W*nothing (to|here"
    r"|found|yet)"
    r"|\bis empty\W*$|^\W*(keine|aucune?|no hay|nessun[ao]?|geen) \w+",
    re.I,
)
LOADING_TEXT = re.compile(
    r"(loading|fetching|please wait|laden|lädt|chargement|cargando)( \w+){0,3} ?(\.\.\.|…)?", re.I
)
