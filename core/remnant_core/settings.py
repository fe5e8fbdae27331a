"""Every setting, read from `REMNANT_*` variables. docs/configuration.md describes them."""

from pathlib import Path
from typing import Annotated, Literal

from pydantic import Field, SecretStr
from pydantic_settings import BaseSettings, SettingsConfigDict

Count = Annotated[int, Field(ge=1)]
Seconds = Annotated[float, Field(gt=0)]


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="REMNANT_", env_ignore_empty=True, frozen=True)

    # Stores
    database_url: SecretStr | None = None
    database_pool_size: Count = 10
    redis_url: SecretStr | None = None
    qdrant_url: str | None = None
    qdrant_api_key: SecretStr | None = None
    qdrant_ca_file: Path | None = None
    qdrant_collection: str = "remnant"
    qdrant_shards: Count | None = None
    qdrant_replicas: Count | None = None
    neo4j_url: str | None = None
    neo4j_user: str = "neo4j"
    neo4j_password: SecretStr | None = None
    neo4j_database: str = "neo4j"

    # The API, and the workers' way to it
    host: str = "127.0.0.1"
    port: Annotated[int, Field(ge=1, le=65535)] = 8080
    api_url: str = "http://127.0.0.1:8080"
    service_key: SecretStr | None = None

    # Embeddings
    embedding_model: str = "Xenova/all-MiniLM-L6-v2"
    embedding_url: str | None = None
    embedding_api_key: SecretStr | None = None
    embedding_dimensions: Count | None = None
    embedding_query_prefix: str = ""
    embedding_text_prefix: str = ""
    embedding_baseline: Annotated[float, Field(ge=0, lt=1)] = 0
    embedding_threads: Count = 1
    reranker_model: str | None = None
    ranking_file: Path | None = None
    model_dir: Path | None = None

    # The judge, used only when no LLM is
    judge: bool = True
    judge_model_dir: Path | None = None

    # The LLM, used only when a model is named
    llm_model: str | None = None
    llm_url: str | None = None
    llm_api_key: SecretStr | None = None
    llm_timeout_seconds: Seconds = 60
    llm_prompt_chars: Annotated[int, Field(ge=1000)] = 8000
    llm_reply_tokens: Count = 4096

    # Work
    consolidate_after_episodes: Count = 20
    consolidate_after_seconds: Seconds = 5
    worker_stages: str | None = None
    worker_concurrency: Count = 4
    drain_seconds: Annotated[float, Field(ge=0)] = 10
    lease_seconds: Seconds = 30
    max_attempts: Count = 3
    retry_seconds: Seconds = 1
    retention_days: Annotated[float, Field(gt=0)] | None = None

    # The programs that `remnant up` runs
    cache_dir: Path | None = None
    conda_channel: str = "conda-forge"
    postgres_bin_dir: Path | None = None
    valkey_program: Path | None = None

    # Limits; 0 means none
    rate_limit_per_minute: Annotated[int, Field(ge=0)] = 600_000
    max_backlog_events: Annotated[int, Field(ge=0)] = 2_000_000
    max_bulk_backlog_events: Annotated[int, Field(ge=0)] = 20_000_000

    # Monitoring
    metrics_key: Annotated[SecretStr, Field(min_length=16)] | None = None
    stuck_seconds: Seconds = 300
    otlp_url: str | None = None

    # Logs
    log_level: Literal["debug", "info", "warning", "error"] = "info"
    log_format: Literal["json", "text"] = "json"
