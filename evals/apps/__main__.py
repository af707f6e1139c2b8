"""Installs every release of every app, and the peers."""

from evals.apps import (
    appbuilder,
    cache,
    copyparty,
    django,
    flask_admin,
    forms,
    gitea,
    ihatemoney,
    jupyter,
    miniwob,
    mlflow,
    optuna,
    otterwiki,
    peers,
    piccolo,
    radicale,
    roundup,
    sqladmin,
    sqlite_web,
    starlette_admin,
    streamlit,
    superset,
    tiddlywiki,
    trac,
    wagtail,
)

django.install_app("middle")
for app in (django, jupyter, streamlit, tiddlywiki):
    app.install_app("oldest")
    app.install_app("newest")
for app in (
    appbuilder,
    copyparty,
    flask_admin,
    otterwiki,
    roundup,
    forms,
    gitea,
    ihatemoney,
    miniwob,
    mlflow,
    optuna,
    piccolo,
    radicale,
    sqladmin,
    sqlite_web,
    starlette_admin,
    superset,
    trac,
    wagtail,
):
    app.install_app()
peers.install_peers()
print(f"Everything is installed in {cache.CACHE_ROOT}")
