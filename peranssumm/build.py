"""Turns options into a pipeline. `kinds.py` says which stages each kind of model can serve."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from itertools import chain, islice
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from peranssumm.errors import RecordError, UsageError, listed
from peranssumm.kinds import KINDS, ModelKind, Stage
from peranssumm.models.context import ModelContext
from peranssumm.models.llm.chat import Totals
from peranssumm.models.manifest import Manifest, embedded_directory, find_manifest, load_manifest, packaged_manifest
from peranssumm.options import RERANKING, SELECTION, Command, Options, flag
from peranssumm.parallel import cores
from peranssumm.pipeline import DocumentPipeline, ThreadPipeline
from peranssumm.read.labels import read_labelled
from peranssumm.records import Labelled, Result, Span, Thread
from peranssumm.reranking.reranker import Reranker, packaged_reranker
from peranssumm.schema import Schema, load_schema
from peranssumm.stages import Extractor
from peranssumm.text.language import other_language, require_english

# The stages of which --model must serve one.
_MAIN_STAGES: dict[Command, Sequence[Stage]] = {
    "extract": ["extract"],
    "summarize": ["quote", "write"],
    "condense": ["condense"],
    "themes": ["themes"],
}
_FOR_ANY_MODEL = SELECTION | {"model", "schema", "extractor", "writer"}


@dataclass(frozen=True, slots=True)
class _Model:
    name: str  # A key of KINDS.
    directory: Path | None = None
    manifest: Manifest | None = None

    @staticmethod
    def trained(directory: Path) -> "_Model":
        manifest = load_manifest(directory)
        return _Model(manifest.kind, directory, manifest)

    @property
    def kind(self) -> ModelKind:
        return KINDS.get(self.name) or ModelKind({})

    def require(self, stages: Sequence[Stage], user: str) -> "_Model":
        if not any(stage in self.kind.loaders for stage in stages):
            able = [name for name, kind in KINDS.items() if any(stage in kind.loaders for stage in stages)]
            raise UsageError(f"{self.directory or '--model'} is of kind {self.name}, and {user} takes: {listed(able)}.")
        return self


class Builder:
    """A builder checks the options at once, and loads models only when it is asked for the pipeline."""

    def __init__(self, command: Command, options: Options, *, dry_run: bool = False) -> None:
        self.command, self.options, self.totals, self._dry_run = command, options, Totals(), dry_run
        self._packaged = _Model.trained(embedded_directory())
        self._model = self._named_model()
        self._classifier = _trained_for("select", options.classifier, "--classifier")
        self._reranker = _trained_for("rerank", options.reranker, "--reranker")
        self._refuse_unused_options()

        manifests = [each.manifest for each in (self._model, self._classifier) if each and each.manifest]
        self.schema = load_schema(options.perspectives or (manifests[0].schema if manifests else None))
        self._schema_is_named = bool(options.perspectives or manifests)
        if command == "extract" and not self._model and not options.extractor:
            manifests.append(packaged_manifest())
        for manifest in manifests:
            _require_same_perspectives(manifest, self.schema)

    @property
    def prompted(self) -> bool:
        return bool(self._model and self._model.kind.prompted)

    @property
    def uses_torch(self) -> bool:
        local = None if self.options.base_url else self._model
        return any(each.kind.uses_torch for each in (local, self._classifier, self._reranker) if each)

    def adopt_schema(self, threads: Iterable[Result]) -> Iterator[Result]:
        """Take the schema that results carry, unless an option or a trained model names one. Gives them back."""
        waiting = iter(threads)
        if self.command == "extract" or self._schema_is_named:
            return waiting
        first = list(islice(waiting, 1))
        if first and first[0].schema:
            self.schema = first[0].schema
            self.options = self.options.model_copy(update={"perspectives": self.schema})
        return chain(first, waiting)

    def pipeline(self, default_cache: Path | None = None) -> Any:
        """The command's pipeline. A language model keeps its replies in `default_cache` unless --cache is given."""
        if self.prompted and not self.options.cache:
            self.options = self.options.model_copy(update={"cache": default_cache})
        if self.command == "themes":
            return self._for_themes()
        return self._for_threads() if self.command in ("extract", "summarize") else self._for_documents()

    def _for_threads(self) -> ThreadPipeline:
        options, workers = self.options, self._workers(cores())
        own = self._model if self.command == "extract" or not self.prompted else None
        named = options.extractor or self._load(own, "extract")
        extractor = named or self._packaged_extractor()
        by_language = None if named or isinstance(extractor, _NoExtractor) else self._by_language(extractor)
        if self.command == "extract":
            return ThreadPipeline(self.schema, extractor, workers=workers, extractor_for=by_language)
        return ThreadPipeline(
            self.schema,
            extractor,
            classifier=self._load(self._classifier, "select"),
            quoter=self._load(self._model, "quote") or self._load(self._packaged, "quote"),
            writer=options.writer or self._load(self._model, "write"),
            reranker=self._load_reranker(),
            all_perspectives=options.all_perspectives,
            points=options.points,
            workers=workers,
            extractor_for=by_language,
            english_only=not (named or self._model or options.writer),
        )

    def _by_language(self, packaged: Extractor) -> Callable[[Thread], Extractor]:
        """A thread that the packaged model cannot read goes to the served model, if there is one, or fails."""
        served = cache(partial(self._load, self._model, "extract"))

        def extractor_for(thread: Thread) -> Extractor:
            if self.options.base_url and not self._dry_run and other_language(thread) and served():
                return served()
            require_english(thread)
            return packaged

        return extractor_for

    def _for_themes(self) -> Any:
        from peranssumm.theming.finding import ThemeFinder

        extracting = ThreadPipeline(self.schema, self._packaged_extractor())
        return ThemeFinder(extracting.process, self._load(self._model, "themes"))

    def _for_documents(self) -> DocumentPipeline:
        writer = self.options.writer or self._load(self._model, "condense")
        # Only once a condenser is loaded is it known whether torch runs it.
        workers = self._workers(1 if getattr(writer, "uses_torch", self.uses_torch) else cores())
        return DocumentPipeline(writer, self._load_reranker(), self.options.keep_candidates, workers)

    def _workers(self, usual: int) -> int:
        """A user's own object may not be safe to call from several threads, so it gets one unless they ask."""
        if self.options.extractor or self.options.writer:
            return self.options.concurrency if "concurrency" in self.options.model_fields_set else 1
        return self.options.concurrency if self.prompted else usual

    def _named_model(self) -> _Model | None:
        """The model that --model or --base-url names, if any."""
        options, name = self.options, str(self.options.model or "")
        own_stage = options.extractor if self.command == "extract" else options.writer
        if own_stage and (name or options.base_url):
            raise UsageError("your own extractor or writer takes the place of `model`. Give only one of them.")
        if manifest := find_manifest(options.model):
            model = _Model(manifest.kind, Path(name), manifest)
        elif options.base_url or (self._dry_run and not name):
            model = _Model("served language model")
        elif name in KINDS and KINDS[name].by_name:
            model = _Model(name)
        elif name.startswith((".", "/", "~")) and not Path(name).is_dir():
            raise UsageError(f"{name}: no such model directory. Check the path.")
        elif name:
            model = _Model.trained(Path(name)) if self.command == "condense" else _Model("local language model")
        elif self.command == "condense" and not own_stage:
            raise UsageError("condense needs a model. Give --model a trained condenser or lead-3, or give --base-url.")
        else:
            return None
        return model.require(_MAIN_STAGES[self.command], self.command)

    def _refuse_unused_options(self) -> None:
        options = self.options
        used = _FOR_ANY_MODEL | (self._model.kind.options if self._model else frozenset())
        if self.command == "rerank" or options.writer:
            used |= RERANKING
        if options.extractor or options.writer:
            used |= {"concurrency"}
        unused = [name for name in options.changed() if name not in used]
        if self._dry_run and not self.prompted:
            unused.append("dry_run")
        if unused:
            takers = "a language model. Name one with --base-url or --model"
            if self.command == "condense":
                takers = listed(
                    [name for name, kind in KINDS.items() if "condense" in kind.loaders and unused[0] in kind.options]
                )
            raise UsageError(f"{listed([flag(name) for name in unused])}: only for {takers}.")
        if self.prompted and options.samples == 1 and RERANKING.intersection(options.changed()):
            raise UsageError("there is nothing to choose from. Add --samples N.")
        if options.shortlist and options.rule != "multi-level" and (options.rule or not options.reranker):
            raise UsageError("--shortlist belongs to the multi-level rule. Add --rule multi-level, or leave it out.")

    def _packaged_extractor(self) -> Any:
        if set(packaged_manifest().schema.names) != set(self.schema.names):
            return _NoExtractor()
        return self._load(self._packaged, "extract")

    def _load_reranker(self) -> Reranker | None:
        options = self.options
        # A user's own writer gives its candidates best first, unless they ask for a ranking.
        # A thread keeps its candidates only as a ranking; a document has a field for them.
        keeps_ranking = options.writer and options.keep_candidates and self.command == "summarize"
        asked = options.reranker or options.rule or keeps_ranking
        if not (self.command == "rerank" or options.samples > 1 or asked):
            return None
        reranker: Reranker = self._load(self._reranker, "rerank") or packaged_reranker()
        return replace(
            reranker,
            rule=options.rule or reranker.rule,
            shortlist=options.shortlist or reranker.shortlist,
            keeps_ranking=options.keep_candidates,
        )

    def _load(self, model: _Model | None, stage: Stage) -> Any:
        """The model's stage, or None if there is no model or it has no such stage."""
        if not model or stage not in model.kind.loaders:
            return None
        examples = self._examples() if model.kind.prompted else []
        context = ModelContext(
            self.options, self.schema, model.directory, model.manifest, examples, self.totals, self._dry_run
        )
        return resolve_name(model.kind.loaders[stage])(context)

    def _examples(self) -> list[Labelled]:
        path, shots = self.options.examples, self.options.shots
        records = [each for each in read_labelled(path, self.schema) if each.spans] if path else []
        if len(records) < shots:
            raise UsageError(f"{path} has {len(records)} threads with answers and spans. Add more, or lower --shots.")
        return records


def _trained_for(stage: Stage, directory: Path | None, user: str) -> _Model | None:
    return _Model.trained(directory).require([stage], user) if directory else None


class _NoExtractor:
    """This stands where the embedded model would, for perspectives that it does not know."""

    def extract(self, thread: Thread) -> list[Span]:
        raise RecordError(
            "it has no spans, and the embedded model does not know this schema's perspectives. "
            "Run `peranssumm extract` with --schema and a model first."
        )


def _require_same_perspectives(manifest: Manifest, schema: Schema) -> None:
    if set(manifest.schema.names) != set(schema.names):
        raise UsageError(
            f"the {manifest.kind} model knows {listed(manifest.schema.names)}, not {listed(schema.names)}. "
            "Use a language model (--base-url), or train a model with this --schema."
        )
