"""The natural-language word lists. A match adds caution or names the role of a value; it never grants an approval."""

import re

# Comparison of a run with its recording
FORM_TOKEN_NAME = re.compile(
    r"csrf|xsrf|authenticity|antiforgery|verificationtoken|nonce|captcha|turnstile|^_*token$|^form_?(token|build_id|key)$"
    r"|^__(viewstate|eventvalidation|previouspage)|faces\.viewstate|^sesskey$",
    re.I,
)
TENANT_HEADER_NAME = re.compile(r"tenant|org|workspace|account|team|project|company|customer|store|shop|site-id", re.I)
IDENTIFIER_NAME = re.compile(r"(?i:(^|[\W_])(id|uuid|guid|pk|slug|key|ref|code|sku|number)s?)\W*$|[a-z](Id|ID)s?$")
USER_NAME_FIELD = re.compile(
    r"user|login|logon|e-?mail|account|member|customer.?(id|n)|phone|mobile|identifi|\bid\b|\bname\b"
    r"|benutzer|kennung|utilisateur|usuari|correo|utente|gebruiker|użytkownik|логин|ユーザー|用户",
    re.I,
)
OTHER_PARTY_LABEL = re.compile(r"recipient|payee|beneficiary|\bto\b|\bnew\b|destination|empfänger|destinat", re.I)
SIGN_IN_TEXT = re.compile(
    r"(log|sign)[ _-]?(in|on)(?![a-z])|welcome back|anmeld|einloggen|connexion|se connecter|iniciar sesi|entrar|accedi"
    r"|inloggen|zaloguj|logowanie|войти|вход|ログイン|登录|로그인|two.factor|2fa|/(sso|saml|auth|sessions?|oauth2?|mfa|otp)\b",
    re.I,
)
CONFIRMATION_TEXT = re.compile(
    r"(\b(?!\w*eed\b|(unit|advanc|detail|relat|featur|start|requir|limit|shar)ed\b)[a-z]{3,}ed|\b(sent|paid|done)"
    r"|\bsuccess\w*|\berfolgreich|\bge\w{3,}t|\w{3,}ée?s?|\w{4,}(ad[oa]|at[oa])|ました|成功)( \w+ly)?[.!。]*$",
    re.I,
)
"""A sentence that ends by reporting a completed change."""
COMPLETED_ACTION_TEXT = re.compile(
    r"\b(ha(s|ve)( now| just)? been|(is|are) now|we(['’]ve| have)( just)?)( \w+ly)? (\w{3,}ed|(re-?)?sent|paid|reset)\b"
    r"|\b(re-?sent|successfully)\b|\b(wurden?|a été|ont été|se ha|ha sido|è stat[oa]) ",
    re.I,
)
"""A report of a completed change, anywhere in a sentence."""
SEARCH_TEXT = re.compile(
    r"search|find|filter|look.?up|\bq=|query|such|cherch|busca|cerca|zoek|szukaj|hae|haku|sök|поиск|検索|搜索", re.I
)
SEQUENCE_FIELD_NAME = re.compile(r"seq\w*|ref|ack\w*|(msg|message|req|request)_?id|nonce|attempt|retry", re.I)
VERSION_FIELD_NAME = re.compile(r"(version|rev|revision|seq\w*|etag|token|time\w*|_at)$", re.I)
VIEW_STATUS_TEXT = re.compile(
    r"\b(filters? \w+|filtered|sorted|loaded|refreshed|fetched|retrieved|matched|selected|displayed|listed|calculated"
    r"|connected|copied|search \w+|results? \w+)\W*$",
    re.I,
)
"""A sentence that reports a change to what the page shows."""
AMOUNT_TEXT = re.compile(
    r"[$€£¥₹₽₩₺₪] ?\d[\d.,]*|\d[\d.,]* ?(?:[$€£¥₹₽₩₺₪円元]|[A-Z]{3}\b|zł|kr\b|Kč)|\b[A-Z]{3} \d[\d.,]*"
    r"|(?<![\d.,:])(?:\d{1,3}(?:[.,]\d{3})+|\d+)[.,]\d\d(?![.,]?\d)"
)
AMOUNT_LABEL = re.compile(r"total|price|amount|cost|\bfees?\b|\bdue\b|credits|summe|preis|betrag|prix|precio", re.I)
RELATIVE_TIME = re.compile(
    r"\b(?:(?:about |in )?(?:\d+|an?|a few) ?(?:s|m|h|d|(?:second|sec|minute|min|hour|day|week|month|year)s?) ago"
    r"|just now|(?<=ed )now|last (?:week|month|year)"
    r"|yesterday|today|good (?:morning|afternoon|evening|night)|(?:mon|tues|wednes|thurs|fri|satur|sun)day"
    r"|\d{1,2}:\d\d(?::\d\d)?(?:\.\d+)?(?: ?[ap]\.?m\.?)?)(?!\w)",
    re.I,
)
NEXT_PAGE_LABEL = re.compile(
    r"^\W*(next|older|more|(load|show) (\d+ )?more|weiter|nächste|suivant|siguiente|próxim|volgende|następna|далее|次)"
    r"|next page|^[›»>→]+$",
    re.I,
)
PREVIOUS_PAGE_LABEL = re.compile(r"^\W*(prev|newer|vorherige|précédent|anterior|vorige)|previous page|^[‹«<←]+$", re.I)
SINGULAR_VERBS = {"were": "was", "have": "has"}
NEGATED_PREFIX = r"\b(not|no|never)( \w+)? "
STATUS_COLUMN_LABEL = re.compile(
    r"\W*(\w+ )?(status|state|result|statut|état|estado|stato|stan|tila|статус|状態|状态|상태)\W*", re.I
)
CART_LABEL = re.compile(
    r"\b(cart|basket|bag|your order|order summary)\b|warenkorb|panier|carrito|carrello|koszyk|カート|购物车", re.I
)
NUMBERED_TENANT_TEXT = re.compile(
    r"\b(?:tenant|workspace|account|team|company|store|shop|site|branch|warehouse|mandant|filiale) #?\d+", re.I
)
WRITE_URL_WORD = re.compile(r"(?<![a-z])(?:(?:auto)?save|update|create|insert|delete|submit|store)(?![a-z])", re.I)
STATUS_FIELD_NAME = re.compile(r"(^|[._])(status|state|result|outcome|phase)$", re.I)
JOB_RUNNING_STATUS = re.compile(r"queued|pending|running|processing|in.?progress|started|waiting|working|active", re.I)
JOB_FAILED_STATUS = re.compile(r"fail\w*|error\w*|rejected|cancell?ed|aborted|dead|timed?.?out|declined", re.I)
PAGE_POSITION_TEXT = re.compile(r"(?:page|seite|página|strona) (\d{1,6}) ?\D{1,4} ?(\d{1,6})", re.I)

# Error and success messages
ERROR_WORDS = re.compile(
    r"\b(error|invalid|required|fail(ed|ure)?|cannot|can[’']t|could ?n[o’']t|unable|must|incorrect|wrong|denied|missing"
    r"|not (allowed|valid|permitted|saved|found|match)|too (short|long|many|large)|already (exists|taken|in use)"
    r"|is taken|please (enter|fill|correct|select|choose|provide)|try again|declined|expired"
    r"|fehler\w*|ungültig\w*|erforderlich|fehlgeschlagen|erreur|invalide|obligatoire|requis|échec|inválid[oa]"
    r"|obligatori[oa]|errore|erro|fout|ongeldig|ошибка)\b|エラー|必須|失敗|错误|失败|오류",
    re.I,
)
"""Indicates an error if it occurs in an alert."""
FAILURE_PHRASES = re.compile(
    r"^\W*(error|fehler|erreur)\s*([:!.]|$)|^\W*(invalid|incorrect|wrong) \w|^\W*(\w+ ){0,2}failed\b"
    r"|\b(could ?n[o’']t|unable to|failed to|went wrong|error (has )?occurred|server error|(access|permission) denied"
    r"|is (required|invalid|incorrect|not valid|(already )?taken)|already exists|not (be )?saved|session (has )?expired"
    r"|please (correct|try again|enter a valid)|nicht gespeichert|fehler (ist )?aufgetreten|erreur est survenue)\b"
    r"|^\W*(\w+ ){1,3}(fehlgeschlagen|a échoué|ha fallado)\b",
    re.I,
)
"""Indicates an error even in text that is not marked up as a message."""
FIELD_REQUIREMENT = re.compile(r"\bis (required|invalid|not valid)|please enter a valid|\binvalid\b", re.I)
NO_ERROR_PHRASES = re.compile(r"\b(no|0|without|zero) (errors?|fail\w*)|(?<!un)(?<!not )success", re.I)
REMOVAL_WORDS = re.compile(r"\b(deleted|removed|cancell?ed|archived|discarded|(signed|logged) out)\W*$", re.I)
"""Success messages for destructive actions, which are often styled like errors."""
NEGATION_WORDS = re.compile(r"\b(not|no|never|nothing|already)\b|n[’']t", re.I)
SUCCESS_WORDS = re.compile(
    r"\b(saved|sent|submitted|updated|created|added|deleted|removed|done|success\w*|gespeichert|gelöscht)\b", re.I
)
COMPLETION_WORD = re.compile(
    r"\b([a-z]{3,}ed|sent|paid|done|thanks?|success\w*|erfolgreich|ge\w{3,}t|\w{3,}ée?s?|\w{4,}ad[oa])\b|ました|成功",
    re.I,
)
TOAST_PREFIX = re.compile(r"^([a-z_]+|Info|Information|Notice|Note|Notification):? (?=[A-Z])")
"""A toast's prefix: its kind, or an icon font's ligature such as check_circle."""

# Labels of controls and fields
_IRREVERSIBLE_WORDS = (
    r"publish|pay|delete|purchase|buy|transfer|deploy|erase|destroy|revoke|refund|unsubscribe|deactivate|terminate"
    r"|(?:place|confirm|complete|cancel) (?:\w+ )?(?:order|booking|payment|subscription)|order now|close account"
    r"|löschen|bezahlen|kaufen|veröffentlichen|supprimer|payer|acheter|publier|eliminar|pagar|comprar|publicar"
)
_SUBMIT_WORDS = r"submit|send|save|approve|confirm|absenden|senden|speichern|envoyer|enregistrer|enviar|guardar"
COMMIT_LABEL = re.compile(rf"\b(?:{_IRREVERSIBLE_WORDS}|{_SUBMIT_WORDS})\b", re.I)
NON_SIGN_IN_LABEL = re.compile(
    rf"\b(?:{_IRREVERSIBLE_WORDS}|save|create|add|invite|change|update|set|reset|remove|register|sign up"
    r"|speichern|anlegen)\b",
    re.I,
)
SAVE_LABEL = re.compile(r"save|speichern|enregistrer|guardar", re.I)
PREVIEW_LABEL = re.compile(r"(show )?preview( \w+)?|dry.run|vorschau|aperçu|vista previa", re.I)
DISMISS_LABEL = re.compile(
    r"\W*|(close|dismiss|skip|hide)( \w+){0,3}|(ok(ay)?,? )?got it\W*|ok(ay)?|no,? thanks|not now|(maybe )?later"
    r"|(i )?(understand|agree)|get started|(accept|reject|decline|allow)( all)?( cookies)?"
    r"|schließen|verstanden|fermer|cerrar",
    re.I,
)
SEARCH_LABEL = re.compile(r"search|filter|find|query|such|cherch|busca", re.I)
SIGN_IN_LINK = re.compile(r"\b(sign|log) ?(in|on)\b", re.I)
SESSION_CHANGE_TEXT = re.compile(r"(log|sign)[ _-]?(out|off|up)|register|abmeld|anmeld|connexion", re.I)
CARD_LABEL = re.compile(r"card|karte|carte|tarjeta|visa|amex|\bcc|\bpan\b", re.I)
IDENTIFIER_LABEL = re.compile(
    r"(?<![a-z])(?:id|uuid|guid|orders?|invoices?|tracking|shipments?|parcels?|tickets?|commits?|sha\d*|hash|checksum"
    r"|fingerprint|reference|request|transaction|serial|imei|sku|revision|build|version)"
    r"(?:[ _-]?(?:number|no|code))?[\W_]*$",
    re.I,
)
KEY_LABEL = re.compile(
    r"(?:api|access|private|licen[cs]e|signing|your|new|this)[ _-]?key|(?<![\[{])secret|token|credential|bearer"
    r"|schlüssel|\bclé|\bclave|\bchave|\bchiave|jeton|sleutel|ключ|токен|密钥|令牌|キー|トークン"
    r"|(?P<adjacent_only>(?<![a-z])keys?\b|passw(?:or[dt])?)",
    re.I,
)
DIGEST_LABEL = re.compile(r"\b(?:commit|sha\d*\b|checksum|digest)", re.I)
PRIVATE_FIELD_LABEL = re.compile(
    r"\b(?:(?P<phone>tel|(?:tele)?phone|mobile)|(?P<card>cc-number|card ?number)"
    r"|(?P<cvc>cc-csc|cv[cv]2?)|(?P<iban>iban))\b",
    re.IGNORECASE,
)
SECRET_FIELD_NAME = re.compile(
    r"pass(word|wd|code|phrase)|secret|\b(pin|otp|cv[cv])\b|(api|access)[ _-]?(key|token)", re.I
)
TOTAL_ROW_LABEL = re.compile(r"((grand |sub-?)?totals?|sum|summe|gesamt(summe)?|totale|totaal|合計|合计) ?:?", re.I)

# Values, dates and counts
TRUE_WORDS = ("true", "yes", "y", "on", "checked", "1", "x")
FALSE_WORDS = ("false", "no", "n", "off", "unchecked", "0", "")
DATE_FILLER_WORDS = frozenset(("of", "the", "de", "del", "den", "d", "le", "г", "р", "º"))
ORDINAL_SUFFIXES = frozenset(("st", "nd", "rd", "th"))
UNIT_NAMES = frozenset(
    "% usd eur gbp chf kr zł kč ft lei лв руб грн fr sfr rs rp rm tl 円 元 원".split()  # noqa: SIM905
)
MONTH_NAME = (
    r"(?:Jan(?:uary?)?|Feb(?:ruary?)?|Mar(?:ch)?|März|Apr(?:il)?|Ma[yi]|Jun[ei]?|Jul[yi]?|Aug(?:ust)?"
    r"|Sep(?:t|tember)?|O[ck]t(?:ober)?|Nov(?:ember)?|De[cz](?:ember)?)\b\.?"
)
COMMON_VALUE = re.compile(
    r"\W*\d{0,3}\W*|..?|true|false|yes|none|all|new|add|edit|save|open|close|next|back|done|home|name|title|submit|send"
    r"|delete|cancel|search|view|order|test|other|default|continue|confirm|settings|help|more|create|update|the|and",
    re.I,
)
DATE_PLACEHOLDER_FIELDS = (
    (r"yyyy|jjjj|aaaa|åååå|rrrr|гггг|vvvv", "2033"),
    (r"yy|aa|åå|rr|гг", "33"),
    (r"dd?|tt|jj|gg|дд|pp", "22"),
    (r"mmm", "Nov"),
    (r"mm?|мм|kk", "11"),
)
"""The field symbols of a placeholder such as TT.MM.JJJJ, and their values in `_PLACEHOLDER_DATE`."""
TOTAL_COUNT = re.compile(r"(?<=\d )(?:of|von|sur|de) \d+\b(?![.,]\d)")
"""In "1 of 12 selected", the total depends on the site's data."""
RESULT_NOUN = r"(?:match(?:es)?|(?:result|item|row|record|hit)s?|entr(?:y|ies)|total|Treffer)"
ITEM_COUNT = re.compile(r"(?<=[^\W\d] )\d+(?= (?!(?:second|minute|hour|day|week|month|year)s)[a-z]+s$)")
"""In "Export 12 rows", but not in "Last 12 days"."""
CHARACTER_COUNTER = re.compile(r"\b(\d{1,6})(?: ?/ ?(\d{1,6})\b| (?:char(?:acter)?s?|Zeichen|caract[eè]res)\b)")
