"""The whole schema: LLVM's tables and their views, and those of every subject."""

from importlib import import_module
from pkgutil import iter_modules

from isa_db.store import models, subjects, views
from isa_db.store.view import View

_SUBJECTS = [import_module(f"{subjects.__name__}.{found.name}") for found in iter_modules(subjects.__path__)]

METADATA = models.Base.metadata
CURATED_MODELS = {
    mapper.class_.__tablename__: mapper.class_
    for mapper in models.Base.registry.mappers
    if mapper.class_.__module__.startswith(subjects.__name__)
}
VIEWS: list[View] = [*views.VIEWS, *(view for subject in _SUBJECTS for view in subject.VIEWS)]
STORED_VIEWS = [stored for view in VIEWS for stored in view.stored()]
