"""The word lists that the page scripts use. Each is the source and the flags of a JavaScript regular expression."""

from surefoot.core.lexicon import SEARCH_LABEL

PAGE_PATTERNS: dict[str, tuple[str, str]] = {
    # The name, id, autocomplete token or label of a field for a one-time code.
    "ONE_TIME_CODE_NAME": (
        r"one.?time|\b(t?otp|2fa|mfa)|(verification|security|authentication|sms|login|access).?code|passcode",
        "i",
    ),
    # The label of a button or link that signs in.
    "SIGN_IN_LABEL": (
        r"\b(sign|log)[ -]?(in|on)\b|anmeld|einlog|connexion|se connecter|iniciar sesi|ログイン|登录",
        "i",
    ),
    # The first text of a table's summary row.
    "TOTAL_LABEL": (r"^((sub|grand )?totals?|sum|summe|gesamt\w*)\b[^\p{L}]*$", "iu"),
    # A heading that groups a list's rows by date.
    "DATE_GROUP_HEADING": (
        r"^(today|yesterday|tomorrow|(this|last|next) (week|month)|earlier|older"
        r"|(mon|tues|wednes|thurs|fri|satur|sun)day"
        r"|january|february|march|april|may|june|july|august|september|october|november|december"
        r"|\d(st|nd|rd|th)?|[ ,./-])+$",
        "i",
    ),
    # A text that reports work in progress, and not its result.
    "BUSY_TEXT": (
        r"^\W*(loading|saving|sending|submitting|processing|working|running|please wait|one moment"
        r"|laden|lädt|chargement|cargando)\b(?!.*(fail|error|complete|done|finished|succe))([^.!]|\.\d){0,20}[.…]*$",
        "i",
    ),
    # The label of a field that searches.
    "SEARCH_LABEL": (SEARCH_LABEL.pattern, "i"),
    # The name of a field for a password.
    "PASSWORD_NAME": (r"pass|pwd|secret|kennwort|contrase|senha|wachtwoord|parola|пароль|密码|パスワード|\bpin\b", "i"),
    # The caption of the button that makes a picker take what was chosen in it.
    "CONFIRM_CONTROL": (r"^(ok|okay|apply|done|confirm|set|select|übernehmen|valider|aceptar|确 ?定|決定)$", "i"),
    # The labels, classes and glyphs of a calendar's pagers.
    "NEXT_CONTROL": (r"next|forward|right|näch|suivant|siguiente|下|次|[›»>→]", "i"),
    "PREVIOUS_CONTROL": (r"prev|back(?!ground)|left|vorher|précédent|anterior|上|前|[‹«<←]", "i"),
    "YEAR_CONTROL": (r"year|jahr|année|año|年|double|[«»]", "i"),
    # The names and placeholders of the segments of a date or a time.
    "YEAR_SEGMENT": (r"(\b|_)(year|yyyy|jahr|jjjj|année|año|aaaa)\b|年", "i"),
    "MONTH_SEGMENT": (r"(\b|_)(month|monat|mois|mes|mm)\b|月", "i"),
    "DAY_SEGMENT": (r"(\b|_)(day|dd|tag|tt|jour|día)\b|日", "i"),
    "HOUR_SEGMENT": (r"(\b|_)(hours?|hh|stunden?|heures?|horas?)(12|24)?\b|時", "i"),
    "MINUTE_SEGMENT": (r"(\b|_)(minutes?|minuten|minutos?)\b|分", "i"),
    "SECOND_SEGMENT": (r"(\b|_)(seconds?|sekunden?|secondes?|segundos?)\b|秒", "i"),
    "PERIOD_SEGMENT": (r"meridiem|day.?period|am.?pm", "i"),
    # The remaining lists match identifiers in markup and storage.
    "PLACEHOLDER_CLASS": (r"placeholder", "i"),
    "SELECTED_CLASS": (r"(^|[\s_-])(selected|checked|filled|full|on)($|[\s_-])", "i"),
    "SELECT_CLASS": (
        r"(select(ion|or|box)?|combo(box)?|cascader|dropdown|picker-toggle)"
        r"(?![a-z]|-(none|text|all|auto|option|item|menu))",
        "i",
    ),
    "EXPANDED_CLASS": (r"(^|[\s_-])(expanded|open|opened)($|\s)", "i"),
    "REMOVE_CONTROL": (r"close|remove|delete|clear|cancel|dismiss|times|xmark", "i"),
    "EXPANDER_CLASS": (r"expand($|[\s_-])|switcher|toggler?|has-?children|submenu", "i"),
    "RANGE_CLASS": (r"(^|[\s_-]|date)range", "i"),
    "RATING_CLASS": (r"star(?!t)|rating|\brate\b", "i"),
    "TAG_INPUT_CLASS": (r"(^|[\s_-])(tag|chip|token|pill)s?($|[\s_-]|input)", "i"),
    "BUSY_CLASS": (r"load|busy|spin|pending", "i"),
    "ERROR_CLASS": (
        r"(^|[\s_-]|[a-z](?=[A-Z]))(errors?|invalid|danger|fail(ed|ure)?)(list|note|msg|message|text)?"
        r"($|[\s_-]|(?=[A-Z]))",
        "i",
    ),
    # A class that follows the pointer or the focus.
    "TRANSIENT_CLASS": (r"focus|hover|ripple|wave|touched|dirty|pristine|mouse|pointer|keyboard|tabbing", "i"),
    "CLICK_FEEDBACK_CLASS": (r"click|press|tap|anim|pulse|bounce", "i"),
    "STATE_ATTRIBUTE": (r"state|status|open|active|select|check|expand|collaps|theme|mode", "i"),
    # A storage key or cookie of analytics or of an idle timer.
    "TRACKING_KEY": (
        r"^(_ga|_gid|_gat|_gcl|_fbp|_hj|_pk_|_uet|_dd_|_cl|ajs_|amp_|mp_|ph_)"
        r"|analytics|telemetry|sentry|last.?(activ|seen|interact)|idle",
        "i",
    ),
}
