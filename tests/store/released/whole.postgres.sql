SET statement_timeout = 0;
SET lock_timeout = 0;
SET idle_in_transaction_session_timeout = 0;
SET client_encoding = 'UTF8';
SET standard_conforming_strings = on;
SELECT pg_catalog.set_config('search_path', '', false);
SET check_function_bodies = false;
SET xmloption = content;
SET client_min_messages = warning;
SET row_security = off;
SET default_tablespace = '';
SET default_table_access_method = heap;
CREATE TABLE public.accounts (
    id text NOT NULL,
    created_at double precision NOT NULL,
    email text,
    password_hash text,
    suspended boolean DEFAULT false NOT NULL,
    balance bigint DEFAULT '0'::bigint NOT NULL,
    stripe_customer text,
    subscription text,
    subscription_at double precision
);
CREATE TABLE public.alembic_version (
    version_num character varying(32) NOT NULL
);
CREATE TABLE public.allowances (
    key text NOT NULL,
    used integer NOT NULL,
    resets_at double precision NOT NULL
);
CREATE TABLE public.api_keys (
    id text NOT NULL,
    account_id text NOT NULL,
    digest text NOT NULL,
    prefix text NOT NULL,
    name text NOT NULL,
    scopes json NOT NULL,
    created_at double precision NOT NULL,
    expires_at double precision
);
CREATE TABLE public.cached_pages (
    key text NOT NULL,
    account_id text NOT NULL,
    stored_at double precision NOT NULL,
    size integer NOT NULL,
    response json NOT NULL,
    body bytea NOT NULL
);
CREATE TABLE public.deliveries (
    id text NOT NULL,
    account_id text NOT NULL,
    job_id text,
    watch_id text,
    sealed text NOT NULL,
    body text NOT NULL,
    state text NOT NULL,
    private_node text,
    attempts json NOT NULL,
    created_at double precision NOT NULL,
    next_attempt_at double precision
);
CREATE TABLE public.extractor_leases (
    account_id text NOT NULL,
    key text NOT NULL,
    holder text NOT NULL,
    expires_at double precision NOT NULL
);
CREATE TABLE public.extractor_lessons (
    extractor_id text NOT NULL,
    "position" integer NOT NULL,
    about json NOT NULL,
    body bytea NOT NULL
);
CREATE TABLE public.extractor_variants (
    extractor_id text NOT NULL,
    version integer NOT NULL,
    "position" integer NOT NULL,
    source text NOT NULL,
    spec json NOT NULL,
    notes json NOT NULL
);
CREATE TABLE public.extractor_versions (
    extractor_id text NOT NULL,
    version integer NOT NULL,
    reason text NOT NULL,
    created_at double precision NOT NULL
);
CREATE TABLE public.extractors (
    id text NOT NULL,
    account_id text NOT NULL,
    site text NOT NULL,
    schema_key text NOT NULL,
    schema json NOT NULL,
    version integer NOT NULL,
    revision integer NOT NULL,
    taught_at double precision NOT NULL,
    updated_at double precision NOT NULL,
    memory json NOT NULL
);
CREATE TABLE public.job_frontier (
    job_id text NOT NULL,
    key text NOT NULL,
    url text NOT NULL,
    origin text NOT NULL,
    depth integer NOT NULL,
    "position" integer NOT NULL,
    inputs json,
    state integer NOT NULL,
    node text,
    visited_depth integer
);
CREATE TABLE public.job_results (
    job_id text NOT NULL,
    number integer NOT NULL,
    failed boolean NOT NULL,
    size integer NOT NULL,
    body bytea NOT NULL
);
CREATE TABLE public.jobs (
    id text NOT NULL,
    account_id text NOT NULL,
    scopes json,
    idempotency_key text,
    request_digest text NOT NULL,
    kind text NOT NULL,
    request json NOT NULL,
    sealed text,
    has_webhook boolean NOT NULL,
    status text NOT NULL,
    private_node text,
    root text,
    seeded boolean NOT NULL,
    page_limit integer NOT NULL,
    discovered integer NOT NULL,
    skipped integer NOT NULL,
    completed integer NOT NULL,
    failed integer NOT NULL,
    size bigint NOT NULL,
    credits double precision NOT NULL,
    cut_by text,
    stop_reason text,
    warnings json NOT NULL,
    created_at double precision NOT NULL,
    started_at double precision,
    finished_at double precision
);
CREATE TABLE public.ledger (
    id bigint NOT NULL,
    account_id text NOT NULL,
    at double precision NOT NULL,
    kind text NOT NULL,
    amount bigint NOT NULL,
    note text NOT NULL
);
CREATE SEQUENCE public.ledger_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.ledger_id_seq OWNED BY public.ledger.id;
CREATE TABLE public.model_consultations (
    account_id text NOT NULL,
    key text NOT NULL,
    at double precision NOT NULL,
    skeleton text NOT NULL,
    calls integer NOT NULL,
    failed boolean NOT NULL
);
CREATE TABLE public.nodes (
    id text NOT NULL,
    seen_at double precision NOT NULL,
    is_private boolean NOT NULL
);
CREATE TABLE public.origin_paces (
    origin text NOT NULL,
    full_at double precision NOT NULL
);
CREATE TABLE public.payments (
    id text NOT NULL,
    account_id text,
    credits bigint NOT NULL,
    refunded_share double precision NOT NULL,
    disputes json NOT NULL,
    taken_back bigint NOT NULL
);
CREATE TABLE public.proxy_usage (
    day integer NOT NULL,
    bytes bigint NOT NULL
);
CREATE TABLE public.request_log (
    id bigint NOT NULL,
    account_id text NOT NULL,
    at double precision NOT NULL,
    day text NOT NULL,
    url text,
    tier text,
    network text,
    tokens integer NOT NULL,
    tokens_saved integer NOT NULL,
    credits bigint NOT NULL,
    outcome text NOT NULL
);
CREATE SEQUENCE public.request_log_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.request_log_id_seq OWNED BY public.request_log.id;
CREATE TABLE public.reservations (
    id text NOT NULL,
    account_id text NOT NULL,
    amount bigint NOT NULL,
    node text NOT NULL,
    expires_at double precision NOT NULL
);
CREATE TABLE public.site_notes (
    topic text NOT NULL,
    subject text NOT NULL,
    value text NOT NULL,
    until double precision NOT NULL,
    revision bigint NOT NULL
);
CREATE TABLE public.watch_events (
    id bigint NOT NULL,
    watch_id text NOT NULL,
    kind text NOT NULL,
    announced boolean NOT NULL,
    size integer NOT NULL,
    body json NOT NULL
);
CREATE SEQUENCE public.watch_events_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.watch_events_id_seq OWNED BY public.watch_events.id;
CREATE TABLE public.watch_readings (
    id bigint NOT NULL,
    watch_id text NOT NULL,
    size integer NOT NULL,
    body json NOT NULL
);
CREATE SEQUENCE public.watch_readings_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.watch_readings_id_seq OWNED BY public.watch_readings.id;
CREATE TABLE public.watched_pages (
    watch_id text NOT NULL,
    "position" integer NOT NULL,
    url text NOT NULL,
    checked_at double precision NOT NULL,
    failures integer NOT NULL,
    latest json
);
CREATE TABLE public.watches (
    id text NOT NULL,
    account_id text NOT NULL,
    scopes json,
    request json NOT NULL,
    sealed text NOT NULL,
    has_webhook boolean NOT NULL,
    url_count integer NOT NULL,
    created_at double precision NOT NULL,
    last_run_at double precision,
    next_run_at double precision
);
ALTER TABLE ONLY public.ledger ALTER COLUMN id SET DEFAULT nextval('public.ledger_id_seq'::regclass);
ALTER TABLE ONLY public.request_log ALTER COLUMN id SET DEFAULT nextval('public.request_log_id_seq'::regclass);
ALTER TABLE ONLY public.watch_events ALTER COLUMN id SET DEFAULT nextval('public.watch_events_id_seq'::regclass);
ALTER TABLE ONLY public.watch_readings ALTER COLUMN id SET DEFAULT nextval('public.watch_readings_id_seq'::regclass);
INSERT INTO public.accounts VALUES ('local', 1798717210.6047616, NULL, NULL, false, 0, NULL, NULL, NULL);
INSERT INTO public.accounts VALUES ('demo', 1798717210.6047616, NULL, NULL, false, 0, NULL, NULL, NULL);
INSERT INTO public.accounts VALUES ('acct_88cbc7ffbd6d87af', 1798717211.9753025, 'other@mail.example', '$argon2id$v=19$m=65536,t=3,p=4$jnz5/MOVgQmc9RldP9/xSg$XlVxsh4rOxLWRUxSpCkQlmIElXHd7GymnpEUBoTbFhc', false, 10000000, NULL, NULL, NULL);
INSERT INTO public.accounts VALUES ('acct_39b6fef64183f8be', 1798717211.2102833, 'owner@mail.example', '$argon2id$v=19$m=65536,t=3,p=4$0vr5WKupPSIBH0dd1d4XkA$NR3sR1jOTNslUcsONkbYic3btzzwlPkY/GR+4wbiB5Y', false, 12050000, NULL, NULL, NULL);
INSERT INTO public.alembic_version VALUES ('0004');
INSERT INTO public.allowances VALUES ('206e1ac77465e9b3ffa064a04085082668565e684ebe78daac952ee6b5862c45', 2, 1798720811.1908274);
INSERT INTO public.api_keys VALUES ('key_dfb16afe86c81882', 'acct_39b6fef64183f8be', '5f434be4aec914bb6d77121f6af45e4756f146f071c2578741ef046117733ba5', 'tamis_B2rZ', 'first key', '["scrape", "search", "jobs", "watches", "residential", "account"]', 1798717211.7167, NULL);
INSERT INTO public.api_keys VALUES ('key_dd996603e46069dc', 'acct_39b6fef64183f8be', 'b409c68c677aa791234aea8d2614204fbdefff9c1b1cda097eb89a28a71d89b0', 'tamis_2jyQ', 'test', '["scrape", "search", "jobs", "watches", "residential", "account"]', 1798717211.8605773, NULL);
INSERT INTO public.api_keys VALUES ('key_14a3c4e8d7e378f2', 'acct_88cbc7ffbd6d87af', '74c001e580b1c625902064ab31d8af6e1bb26d3a38ad846af7d82929947632d2', 'tamis_YTpL', 'first key', '["scrape", "search", "jobs", "watches", "residential", "account"]', 1798717212.463496, NULL);
INSERT INTO public.cached_pages VALUES ('041db62de397df8eba6999ed07e799aa5ee228d6718b8f11ada2615bac48b91a', 'acct_39b6fef64183f8be', 1798717213.9072022, 4485, '{"final_url": "http://site.example/p/0", "status": 200, "headers": {"server": "BaseHTTP/0.6 Python/3.11.6", "date": "Thu, 31 Dec 2026 11:40:13 GMT", "content-type": "text/html; charset=utf-8", "content-length": "389"}, "fetched_at": 1798717213.9064417, "egress": "direct/http", "browser": null, "kind": "ok", "warnings": [], "screenshot": null, "cookies": []}', '\x3c21646f63747970652068746d6c3e3c68746d6c206c616e673d22656e2d4742223e3c686561643e3c7469746c653e53686f703c2f7469746c653e3c2f686561643e3c626f64793e3c6865616465723e3c6e61763e3c6120687265663d222f223e486f6d653c2f613e203c6120687265663d222f61626f7574223e41626f75743c2f613e3c2f6e61763e3c2f6865616465723e3c6d61696e3e3c61727469636c6520636c6173733d2270726f64756374223e3c68313e426c7565206b6574746c653c2f68313e3c7020636c6173733d227072696365223ec2a334372e38323c2f703e3c7461626c653e3c74723e3c74683e5765696768743c2f74683e3c74643e31206b673c2f74643e3c2f74723e3c74723e3c74683e534b553c2f74683e3c74643e4b542d313034303c2f74643e3c2f74723e3c2f7461626c653e3c2f61727469636c653e3c2f6d61696e3e3c666f6f7465723e467265652064656c6976657279206f76657220c2a335302e30303c2f666f6f7465723e3c2f626f64793e3c2f68746d6c3e');
INSERT INTO public.cached_pages VALUES ('fe58a465596ffeba76fbe5c66957f6d996243d1337f090015866fa663aa05ca6', 'acct_39b6fef64183f8be', 1798717216.9301102, 4235, '{"final_url": "http://site.example/", "status": 200, "headers": {"server": "BaseHTTP/0.6 Python/3.11.6", "date": "Thu, 31 Dec 2026 11:40:16 GMT", "content-type": "text/html; charset=utf-8", "content-length": "139"}, "fetched_at": 1798717216.9295654, "egress": "direct/http", "browser": null, "kind": "ok", "warnings": [], "screenshot": null, "cookies": []}', '\x3c7469746c653e486f6d653c2f7469746c653e3c6d61696e3e3c68313e486f6d653c2f68313e3c703e4e6f746573206f6e20486f6d652e3c2f703e3c756c3e3c6c693e3c6120687265663d222f702f30223e52656164206f6e3c2f613e3c2f6c693e3c6c693e3c6120687265663d222f676f6e65223e52656164206f6e3c2f613e3c2f6c693e3c2f756c3e');
INSERT INTO public.cached_pages VALUES ('a12e45dff26807d81873eb444186d51f97b88a5d64e70b7bfd7b1f1f91ec665b', 'acct_39b6fef64183f8be', 1798717217.3245432, 4188, '{"final_url": "http://site.example/news", "status": 200, "headers": {"server": "BaseHTTP/0.6 Python/3.11.6", "date": "Thu, 31 Dec 2026 11:40:17 GMT", "content-type": "text/html; charset=utf-8", "content-length": "92"}, "fetched_at": 1798717217.3238842, "egress": "direct/http", "browser": null, "kind": "ok", "warnings": [], "screenshot": null, "cookies": []}', '\x3c7469746c653e4d656d62657273206f6e6c793c2f7469746c653e3c6d61696e3e3c68313e4d656d62657273206f6e6c793c2f68313e3c703e4e6f746573206f6e204d656d62657273206f6e6c792e3c2f703e3c756c3e3c2f756c3e');
INSERT INTO public.deliveries VALUES ('msg_0cf3aefafe04dad525f6797d', 'acct_39b6fef64183f8be', 'job_466953daa2442e71', NULL, '', '{"type": "job.completed", "text": "The crawl of http://site.example ended (finished): 1 pages read, 2 failed.", "id": "job_466953daa2442e71", "kind": "crawl", "status": "completed", "url": "http://site.example", "total": 3, "completed": 1, "failed": 2, "credits": 0.0, "stopReason": "finished", "warnings": [], "createdAt": "2026-12-31T11:40:14.827954Z", "finishedAt": "2026-12-31T11:40:17.089879Z", "expiresAt": "2300-10-16T11:40:17.089880Z", "timestamp": "2026-12-31T11:40:17.098109+00:00"}', 'delivered', NULL, '[{"at": 1798717217.2916462, "status": 200}]', 1798717217.0980496, NULL);
INSERT INTO public.deliveries VALUES ('msg_52555daad9157327c444559b', 'acct_39b6fef64183f8be', NULL, 'watch_9b574577f877625f', '', '{"type": "watch.changed", "watchId": "watch_9b574577f877625f", "text": "http://site.example/news changed: 2 lines added, 2 removed.", "url": "http://site.example/news", "diff": "--- before\n+++ after\n@@ -1,3 +1,3 @@\n-# Before\n+# Members only\n \n-Notes on Before.\n+Notes on Members only.\n", "changeCount": 1, "changes": [{"at": "2026-12-31T11:40:17.330295+00:00", "url": "http://site.example/news", "diff": "--- before\n+++ after\n@@ -1,3 +1,3 @@\n-# Before\n+# Members only\n \n-Notes on Before.\n+Notes on Members only.\n"}], "failing": [], "recovered": [], "timestamp": "2026-12-31T11:40:17.348501+00:00"}', 'delivered', NULL, '[{"at": 1798717217.4729087, "status": 200}]', 1798717217.3484633, NULL);
INSERT INTO public.deliveries VALUES ('msg_aaaf64549de8c5f1f0d43dc5', 'acct_39b6fef64183f8be', NULL, 'watch_e9220b58e2a0b071', '', '{"type": "watch.changed", "watchId": "watch_e9220b58e2a0b071", "text": "http://site.example/news changed: 2 lines added, 2 removed.", "url": "http://site.example/news", "diff": "--- before\n+++ after\n@@ -1,3 +1,3 @@\n-# Before\n+# Members only\n \n-Notes on Before.\n+Notes on Members only.\n", "changeCount": 1, "changes": [{"at": "2026-12-31T11:40:17.519928+00:00", "url": "http://site.example/news", "diff": "--- before\n+++ after\n@@ -1,3 +1,3 @@\n-# Before\n+# Members only\n \n-Notes on Before.\n+Notes on Members only.\n"}], "failing": [], "recovered": [], "timestamp": "2026-12-31T11:40:17.552506+00:00"}', 'delivered', NULL, '[{"at": 1798717217.6454716, "status": 200}]', 1798717217.5524704, NULL);
INSERT INTO public.extractor_lessons VALUES ('01e18738ebb14e3a', 0, '{"page": ["text/html; charset=utf-8", "http://site.example/p/0"], "rows": [{"title": "Blue kettle", "price": 47.82, "sku": "KT-1040"}]}', '\x789c4d90c14ec3300c865f25e4bea5454370f02cb10320ed3810e7b4f5da68695365eea43ecfde644f86db14c6c571eccf7ffe181eaa50f2d8936ab8f5085354de76f55653b77adf692991ad10d8b1273c34a107937230a953846a4c144584ce5e10ac6a221db7da68fc082d81b1a8ee455b848135be4ec7d402330f995f89d6ba4e3422bbd2932abd3d9fb7ba8fa11a4a9efce4b8f303a913b1d890b11ca1bf63ae248db7ebe679fdf208a617e7b698dcb2287383dfe4ea469e9514b8c25c9d6ab9c837cc0c24e8b0fffa23f69fab3cdb64ff20b3289ac5a264c9f23104960fbc4522559177178aa30a12d5edfa94ad3311591030696b66defa0f5ee08280');
INSERT INTO public.extractor_variants VALUES ('01e18738ebb14e3a', 1, 0, 'examples', '{"fields": {"title": {"selector": "h1"}, "price": {"selector": "p.price", "transform": ["toNumber"]}, "sku": {"label": "SKU"}}}', '{"id": "3d807696126c9824", "family": "c2773dbd3256f592", "taught": {"title": 1798717214.782949, "price": 1798717214.782949, "sku": 1798717214.782949}, "barred": [], "written": false}');
INSERT INTO public.extractor_versions VALUES ('01e18738ebb14e3a', 1, 'taught', 1798717214.7924411);
INSERT INTO public.extractors VALUES ('01e18738ebb14e3a', 'acct_39b6fef64183f8be', '127.0.0.1:45599', '781b22641b8e5f42e426fa4a40696dfe', '{"type": "object", "properties": {"title": {"type": "string"}, "price": {"type": "number"}, "sku": {"type": "string"}}}', 1, 1, 1798717214.7924411, 1798717214.7924411, '{"variants": {"3d807696126c9824": {"traits": {"title": {"places": [539374057], "paths": [1626115789], "labels": [3404089523], "shapes": ["words"], "masks": [""], "flaws": [], "seen": 1, "missing": 0, "filled": 1.0, "tag": "h1", "names": ["product"], "formal": false, "echoed": false, "around": {"-2 1909853392": 1, "-1 3052675811": 1, "1 2376100435": 1, "2 130897217": 1, "3 71385263": 1}, "rivals": [4819431, 2892647586]}, "price": {"places": [2538132037], "paths": [526637594], "labels": [3006178682], "shapes": ["money"], "masks": [""], "flaws": [], "seen": 1, "missing": 0, "filled": 1.0, "tag": "p", "names": ["price", "product"], "formal": false, "echoed": false, "around": {"-3 1909853392": 1, "-2 3052675811": 1, "-1 900868781": 1, "1 130897217": 1, "2 71385263": 1, "3 261109956": 1}, "rivals": []}, "sku": {"places": [242164724], "paths": [1284137647], "labels": [0], "shapes": ["code"], "masks": ["A-9999"], "flaws": [], "seen": 1, "missing": 0, "filled": 1.0, "tag": "td", "names": [], "formal": true, "echoed": false, "around": {"-3 130897217": 1, "-2 71385263": 1, "-1 261109956": 1, "1 3460260405": 1}, "rivals": []}}, "templates": ["/p/*"], "gaps": [], "samples": [{"url": "http://site.example/p/0", "rows": [{"title": "Blue kettle", "price": 47.82, "sku": "KT-1040"}]}], "home": null, "other_lists": [], "studied": 1, "uses": 0, "lent": ""}}, "heals": {}}');
INSERT INTO public.job_frontier VALUES ('job_466953daa2442e71', 'c288dafb49533e6e991e7efa', 'http://site.example/', 'http://site.example', 0, 0, 'null', 2, NULL, 0);
INSERT INTO public.job_frontier VALUES ('job_466953daa2442e71', 'e1f89ddbc38d702a6469b94d', 'http://site.example/p/0', 'http://site.example', 1, 1, 'null', 2, '3076df79ac7fbb08', 1);
INSERT INTO public.job_frontier VALUES ('job_466953daa2442e71', '62fa2d2f452781a4ac01a917', 'http://site.example/gone', 'http://site.example', 1, 2, 'null', 2, '3076df79ac7fbb08', 1);
INSERT INTO public.job_frontier VALUES ('job_0d97433ae2962134', '07045f418c312055ef685edc', 'http://site.example/slow', 'http://site.example', 0, 1, '[1]', 1, '3076df79ac7fbb08', NULL);
INSERT INTO public.job_frontier VALUES ('job_0d97433ae2962134', '2eae6e918c3d92bda61014dc', 'http://site.example/', 'http://site.example', 0, 0, '[0]', 2, '3076df79ac7fbb08', 0);
INSERT INTO public.job_results VALUES ('job_466953daa2442e71', 1, true, 388, '\x7b2275726c223a2022687474703a2f2f3132372e302e302e313a34353539392f222c20226572726f72223a207b22636f6465223a202263616e6e6f745f65787472616374222c20226d657373616765223a20225468697320646f6573206e6f74206c6f6f6b206c696b652074686520706167657320746861742074686520657874726163746f72206b6e6f77732e20546f6f20666577206f66207468657365206669656c647320636f756c6420626520666f756e64207769746820636f6e666964656e63652e20496620746865207061676520686173207468656d2c2073686f77206974206f6e63653a2074616d697320746561636820687474703a2f2f3132372e302e302e313a34353539392f207469746c653d56414c55452070726963653a6e756d6265723d56414c554520736b753d56414c5545222c2022726574727961626c65223a2066616c73652c202264657461696c73223a207b22756e7265736f6c766564223a205b227469746c65222c20227072696365222c2022736b75225d7d7d7d');
INSERT INTO public.job_results VALUES ('job_466953daa2442e71', 2, false, 919, '\x7b2275726c223a22687474703a2f2f3132372e302e302e313a34353539392f702f30222c2266696e616c55726c223a22687474703a2f2f3132372e302e302e313a34353539392f702f30222c2264617461223a7b227469746c65223a22426c7565206b6574746c65222c227072696365223a34372e38322c22736b75223a224b542d31303430227d2c2270726f76656e616e6365223a7b227469746c65223a7b2273656c6563746f72223a226831222c22726177223a22426c7565206b6574746c65222c22666f756e64223a317d2c227072696365223a7b2273656c6563746f72223a22702e7072696365222c22726177223a22c2a334372e3832222c22666f756e64223a317d2c22736b75223a7b2273656c6563746f72223a2268746d6c203e20626f6479203e206d61696e203e2061727469636c65203e207461626c65203e2074626f6479203e2074723a6e74682d6f662d74797065283229203e207464222c22726177223a224b542d31303430222c22666f756e64223a312c226c6162656c223a22534b55227d7d2c226d65746164617461223a7b227469746c65223a2253686f70222c226465736372697074696f6e223a6e756c6c2c22617574686f72223a6e756c6c2c227075626c6973686564223a6e756c6c2c226c616e6775616765223a22656e2d4742222c2263616e6f6e6963616c223a6e756c6c2c22696d616765223a6e756c6c2c22736974654e616d65223a6e756c6c2c227061676573223a6e756c6c2c22737461747573223a3230302c22636f6e74656e7454797065223a22746578742f68746d6c227d2c227761726e696e6773223a5b5d2c226d657461223a7b2274696572223a226361636865222c22746f6b656e73223a302c22746f6b656e735361766564223a39372c2263726564697473223a302e302c22656772657373223a226e6f6e65222c2262726f77736572223a6e756c6c2c22656c61707365644d73223a372c22666574636865644174223a22323032362d31322d33315431313a34303a31332e3930363434325a222c22657874726163746f72223a7b226964223a2230316531383733386562623134653361222c2276657273696f6e223a312c2276617269616e74223a302c22736f75726365223a226578616d706c6573227d2c2267726f756e646564223a747275652c226865616c6564223a66616c73652c22636f616c6573636564223a66616c73652c22656d707479223a66616c73652c22756e7265736f6c766564223a5b5d7d7d');
INSERT INTO public.job_results VALUES ('job_466953daa2442e71', 3, true, 194, '\x7b2275726c223a2022687474703a2f2f3132372e302e302e313a34353539392f676f6e65222c20226572726f72223a207b22636f6465223a20227461726765745f6572726f72222c20226d657373616765223a20223132372e302e302e3120616e7377657265642034303420666f72202f676f6e652e222c2022726574727961626c65223a2066616c73652c202264657461696c73223a207b22737461747573223a203430342c2022636c617373223a2022636c69656e745f6572726f72227d7d7d');
INSERT INTO public.job_results VALUES ('job_0d97433ae2962134', 1, false, 666, '\x7b2275726c223a22687474703a2f2f3132372e302e302e313a34353539392f222c2266696e616c55726c223a22687474703a2f2f3132372e302e302e313a34353539392f222c226d61726b646f776e223a222320486f6d655c6e5c6e4e6f746573206f6e20486f6d652e5c6e5c6e2d205b52656164206f6e5d28687474703a2f2f3132372e302e302e313a34353539392f702f30295c6e2d205b52656164206f6e5d28687474703a2f2f3132372e302e302e313a34353539392f676f6e6529222c226d65746164617461223a7b227469746c65223a22486f6d65222c226465736372697074696f6e223a6e756c6c2c22617574686f72223a6e756c6c2c227075626c6973686564223a6e756c6c2c226c616e6775616765223a6e756c6c2c2263616e6f6e6963616c223a6e756c6c2c22696d616765223a6e756c6c2c22736974654e616d65223a6e756c6c2c227061676573223a6e756c6c2c22737461747573223a3230302c22636f6e74656e7454797065223a22746578742f68746d6c227d2c227761726e696e6773223a5b5d2c226d657461223a7b2274696572223a2272656164222c22746f6b656e73223a302c22746f6b656e735361766564223a302c2263726564697473223a302e302c22656772657373223a226469726563742f68747470222c2262726f77736572223a6e756c6c2c22656c61707365644d73223a372c22666574636865644174223a22323032362d31322d33315431313a34303a31372e3832353330305a222c22657874726163746f72223a6e756c6c2c2267726f756e646564223a747275652c226865616c6564223a66616c73652c22636f616c6573636564223a66616c73652c22656d707479223a66616c73652c22756e7265736f6c766564223a5b5d7d2c22696e70757473223a5b305d7d');
INSERT INTO public.jobs VALUES ('job_0d97433ae2962134', 'acct_39b6fef64183f8be', '["scrape", "search", "jobs", "watches", "residential", "account"]', NULL, '3e38d77fdd21355fbf1a07591e78408b86f1ed2fc6ce25b126e1e260032feded', 'batch', '{"scrape": {}, "url": "http://site.example/"}', 'gAAAAABrNj8h-3iPKcmfS0UZNIZit24GsAra7c9FoEy68D8qGD9hw19320Vc5uUWynKiHxrP5-QD9Lf7JI738yJLs0p9069U0RtZcHUOaQ-koLWRFsH8IJmAISyt_QOIiEF7kk_3tYZw', false, 'running', NULL, NULL, true, 2, 2, 0, 1, 0, 666, 0, NULL, NULL, '[]', 1798717217.6377726, 1798717217.7616951, NULL);
INSERT INTO public.jobs VALUES ('job_466953daa2442e71', 'acct_39b6fef64183f8be', '["scrape", "search", "jobs", "watches", "residential", "account"]', NULL, '35e464668d783a89a30e85944b2061c3328c88392cfd2f12bb8e6327afa2f65f', 'crawl', '{"scrape": {"fields": {"title": "string", "price": "number", "sku": "string"}}, "url": "http://site.example", "excludePaths": ["/about"]}', NULL, true, 'completed', NULL, 'http://site.example/', true, 100, 3, 0, 1, 2, 1501, 0, NULL, 'finished', '[]', 1798717214.8279538, 1798717216.9122336, 1798717217.0898793);
INSERT INTO public.ledger VALUES (1, 'acct_39b6fef64183f8be', 1798717211.7042956, 'grant', 10000000, 'sign-up');
INSERT INTO public.ledger VALUES (2, 'acct_88cbc7ffbd6d87af', 1798717212.462614, 'grant', 10000000, 'sign-up');
INSERT INTO public.ledger VALUES (3, 'acct_39b6fef64183f8be', 1798717213.818457, 'grant', 2050000, 'by the operator');
INSERT INTO public.nodes VALUES ('3076df79ac7fbb08', 1798717214.837695, false);
INSERT INTO public.request_log VALUES (1, 'acct_39b6fef64183f8be', 1798717216.998491, '2026-12-31', 'http://site.example/', NULL, NULL, 0, 0, 0, 'cannot_extract');
INSERT INTO public.request_log VALUES (2, 'acct_39b6fef64183f8be', 1798717217.065834, '2026-12-31', 'http://site.example/p/0', 'cache', 'none', 0, 97, 0, 'ok');
INSERT INTO public.request_log VALUES (3, 'acct_39b6fef64183f8be', 1798717217.075421, '2026-12-31', 'http://site.example/gone', NULL, NULL, 0, 0, 0, 'target_error');
INSERT INTO public.request_log VALUES (4, 'acct_39b6fef64183f8be', 1798717217.177876, '2026-12-31', 'http://site.example/news', 'read', 'direct/http', 0, 0, 0, 'ok');
INSERT INTO public.request_log VALUES (5, 'acct_39b6fef64183f8be', 1798717217.213921, '2026-12-31', 'http://site.example/news', 'read', 'direct/http', 0, 0, 0, 'ok');
INSERT INTO public.request_log VALUES (6, 'acct_39b6fef64183f8be', 1798717217.273935, '2026-12-31', 'http://site.example/news', 'read', 'direct/http', 0, 0, 0, 'ok');
INSERT INTO public.request_log VALUES (7, 'acct_39b6fef64183f8be', 1798717217.330041, '2026-12-31', 'http://site.example/news', 'read', 'direct/http', 0, 0, 0, 'ok');
INSERT INTO public.request_log VALUES (8, 'acct_39b6fef64183f8be', 1798717217.444522, '2026-12-31', 'http://site.example/news', 'read', 'direct/http', 0, 0, 0, 'ok');
INSERT INTO public.request_log VALUES (9, 'acct_39b6fef64183f8be', 1798717217.519731, '2026-12-31', 'http://site.example/news', 'read', 'direct/http', 0, 0, 0, 'ok');
INSERT INTO public.request_log VALUES (10, 'acct_39b6fef64183f8be', 1798717217.826024, '2026-12-31', 'http://site.example/', 'read', 'direct/http', 0, 0, 0, 'ok');
INSERT INTO public.watch_events VALUES (1, 'watch_05958ab16fa2177e', 'change', true, 207, '{"at": "2026-12-31T11:40:17.214161+00:00", "url": "http://site.example/news", "diff": "--- before\n+++ after\n@@ -1,3 +1,3 @@\n-# Before\n+# Members only\n \n-Notes on Before.\n+Notes on Members only.\n"}');
INSERT INTO public.watch_events VALUES (2, 'watch_9b574577f877625f', 'change', true, 207, '{"at": "2026-12-31T11:40:17.330295+00:00", "url": "http://site.example/news", "diff": "--- before\n+++ after\n@@ -1,3 +1,3 @@\n-# Before\n+# Members only\n \n-Notes on Before.\n+Notes on Members only.\n"}');
INSERT INTO public.watch_events VALUES (3, 'watch_e9220b58e2a0b071', 'change', true, 207, '{"at": "2026-12-31T11:40:17.519928+00:00", "url": "http://site.example/news", "diff": "--- before\n+++ after\n@@ -1,3 +1,3 @@\n-# Before\n+# Members only\n \n-Notes on Before.\n+Notes on Members only.\n"}');
INSERT INTO public.watch_readings VALUES (1, 'watch_05958ab16fa2177e', 142, '{"at": "2026-12-31T11:40:17.178068+00:00", "url": "http://site.example/news", "changed": false, "markdown": "# Before\n\nNotes on Before."}');
INSERT INTO public.watch_readings VALUES (2, 'watch_05958ab16fa2177e', 153, '{"at": "2026-12-31T11:40:17.214161+00:00", "url": "http://site.example/news", "changed": true, "markdown": "# Members only\n\nNotes on Members only."}');
INSERT INTO public.watch_readings VALUES (3, 'watch_9b574577f877625f', 142, '{"at": "2026-12-31T11:40:17.274032+00:00", "url": "http://site.example/news", "changed": false, "markdown": "# Before\n\nNotes on Before."}');
INSERT INTO public.watch_readings VALUES (4, 'watch_9b574577f877625f', 153, '{"at": "2026-12-31T11:40:17.330295+00:00", "url": "http://site.example/news", "changed": true, "markdown": "# Members only\n\nNotes on Members only."}');
INSERT INTO public.watch_readings VALUES (5, 'watch_e9220b58e2a0b071', 142, '{"at": "2026-12-31T11:40:17.444615+00:00", "url": "http://site.example/news", "changed": false, "markdown": "# Before\n\nNotes on Before."}');
INSERT INTO public.watch_readings VALUES (6, 'watch_e9220b58e2a0b071', 153, '{"at": "2026-12-31T11:40:17.519928+00:00", "url": "http://site.example/news", "changed": true, "markdown": "# Members only\n\nNotes on Members only."}');
INSERT INTO public.watched_pages VALUES ('watch_05958ab16fa2177e', 0, 'http://site.example/news', 1798717217.2141612, 0, '{"markdown": "# Members only\n\nNotes on Members only."}');
INSERT INTO public.watched_pages VALUES ('watch_9b574577f877625f', 0, 'http://site.example/news', 1798717217.330295, 0, '{"markdown": "# Members only\n\nNotes on Members only."}');
INSERT INTO public.watched_pages VALUES ('watch_e9220b58e2a0b071', 0, 'http://site.example/news', 1798717217.5199282, 0, '{"markdown": "# Members only\n\nNotes on Members only."}');
INSERT INTO public.watches VALUES ('watch_05958ab16fa2177e', 'acct_39b6fef64183f8be', '["scrape", "search", "jobs", "watches", "residential", "account"]', '{"url": "http://site.example/news", "scrape": {}}', 'gAAAAABrNj8hXnVlYzNiym7pit-cTk7aOSFFSzAhzoKtYb2mMCuL0BvyK-Aa63RJTJtsWyGviDvvmJUBD7gZoPs9F3xuT7k9LEIg-b1rKlaMAaCZqEisx8nD8w_q1HZELkJnig2-9xTyJouNY8COyaxnkYzft-VaI0K__E3MwdfYXZhkRJOz7rw=', false, 1, 1798717217.1710591, 1798717217.2253408, NULL);
INSERT INTO public.watches VALUES ('watch_9b574577f877625f', 'acct_39b6fef64183f8be', '["scrape", "search", "jobs", "watches", "residential", "account"]', '{"url": "http://site.example/news", "scrape": {}}', 'gAAAAABrNj8hTKS5juA4Vmb3B-341YxaYkhKvF9Qk2ydSu8-YCGOaR0R3qIf9eenOsSbBYB-mgpCb_agIwH_OZERI9qJ4WqS7A2n1mDfg17MknI0FO9Wue6xBDq7s0j2e1oJilrEkdqii84OmsTUfvpP_VExSVMaNWZYoM5d6Sg72GZe8oRg_-ytFPPX7KUHw9HG_Cr2f_oz8AZOX_ECzsYN-7BmX_ycRZFOfY3o0DT5lxYXhbOkYxI=', true, 1, 1798717217.2671285, 1798717217.3419573, NULL);
INSERT INTO public.watches VALUES ('watch_e9220b58e2a0b071', 'acct_39b6fef64183f8be', '["scrape", "search", "jobs", "watches", "residential", "account"]', '{"url": "http://site.example/news", "scrape": {}}', 'gAAAAABrNj8hvVmi2So826hJLtjwVUaA-YCK6mfPz7kYckMaNMUsFzvM7x5DEXKW5dY4QKLQf5jSKRD5VtQOL60JLmuPwsbxqjePRTVVscIhpbAyOkPenGMPy4Qkb6VoogCbkhB5Bw-tgRU2MZki7D7OnwdriZUieQXX7uRnYjULgQ33gqT-zpx__s84705BxSyXB1nv7NXq29UqVE3kI-pHlGSTOklCIutU1-L-7D4XrYCp84QbJh2dQ0HmEnFxRrEcccPqsrHKwZfM0x-j9QnRHUklbw5SWHwkzt6OEgusr8LncUj3cBY=', true, 1, 1798717217.4351587, 1798717217.5492692, NULL);
SELECT pg_catalog.setval('public.ledger_id_seq', 3, true);
SELECT pg_catalog.setval('public.request_log_id_seq', 10, true);
SELECT pg_catalog.setval('public.watch_events_id_seq', 3, true);
SELECT pg_catalog.setval('public.watch_readings_id_seq', 6, true);
ALTER TABLE ONLY public.accounts
    ADD CONSTRAINT accounts_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.alembic_version
    ADD CONSTRAINT alembic_version_pkc PRIMARY KEY (version_num);
ALTER TABLE ONLY public.allowances
    ADD CONSTRAINT allowances_pkey PRIMARY KEY (key);
ALTER TABLE ONLY public.api_keys
    ADD CONSTRAINT api_keys_digest_key UNIQUE (digest);
ALTER TABLE ONLY public.api_keys
    ADD CONSTRAINT api_keys_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.cached_pages
    ADD CONSTRAINT cached_pages_pkey PRIMARY KEY (key);
ALTER TABLE ONLY public.deliveries
    ADD CONSTRAINT deliveries_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.extractor_leases
    ADD CONSTRAINT extractor_leases_pkey PRIMARY KEY (account_id, key);
ALTER TABLE ONLY public.extractor_lessons
    ADD CONSTRAINT extractor_lessons_pkey PRIMARY KEY (extractor_id, "position");
ALTER TABLE ONLY public.extractor_variants
    ADD CONSTRAINT extractor_variants_pkey PRIMARY KEY (extractor_id, version, "position");
ALTER TABLE ONLY public.extractor_versions
    ADD CONSTRAINT extractor_versions_pkey PRIMARY KEY (extractor_id, version);
ALTER TABLE ONLY public.extractors
    ADD CONSTRAINT extractors_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.job_frontier
    ADD CONSTRAINT job_frontier_pkey PRIMARY KEY (job_id, key);
ALTER TABLE ONLY public.job_results
    ADD CONSTRAINT job_results_pkey PRIMARY KEY (job_id, number);
ALTER TABLE ONLY public.jobs
    ADD CONSTRAINT jobs_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.ledger
    ADD CONSTRAINT ledger_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.model_consultations
    ADD CONSTRAINT model_consultations_pkey PRIMARY KEY (account_id, key, at);
ALTER TABLE ONLY public.nodes
    ADD CONSTRAINT nodes_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.extractors
    ADD CONSTRAINT one_extractor_a_schema UNIQUE (account_id, site, schema_key);
ALTER TABLE ONLY public.jobs
    ADD CONSTRAINT one_job_a_key UNIQUE (account_id, idempotency_key);
ALTER TABLE ONLY public.origin_paces
    ADD CONSTRAINT origin_paces_pkey PRIMARY KEY (origin);
ALTER TABLE ONLY public.payments
    ADD CONSTRAINT payments_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.proxy_usage
    ADD CONSTRAINT proxy_usage_pkey PRIMARY KEY (day);
ALTER TABLE ONLY public.request_log
    ADD CONSTRAINT request_log_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.reservations
    ADD CONSTRAINT reservations_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.site_notes
    ADD CONSTRAINT site_notes_pkey PRIMARY KEY (topic, subject);
ALTER TABLE ONLY public.watch_events
    ADD CONSTRAINT watch_events_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.watch_readings
    ADD CONSTRAINT watch_readings_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.watched_pages
    ADD CONSTRAINT watched_pages_pkey PRIMARY KEY (watch_id, "position");
ALTER TABLE ONLY public.watches
    ADD CONSTRAINT watches_pkey PRIMARY KEY (id);
CREATE INDEX frontier_order ON public.job_frontier USING btree (job_id, state, origin, depth, "position");
CREATE UNIQUE INDEX ix_accounts_email ON public.accounts USING btree (email);
CREATE INDEX ix_accounts_stripe_customer ON public.accounts USING btree (stripe_customer);
CREATE INDEX ix_allowances_resets_at ON public.allowances USING btree (resets_at);
CREATE INDEX ix_api_keys_account_id ON public.api_keys USING btree (account_id);
CREATE INDEX ix_cached_pages_account_id ON public.cached_pages USING btree (account_id);
CREATE INDEX ix_cached_pages_stored_at ON public.cached_pages USING btree (stored_at);
CREATE INDEX ix_deliveries_job_id ON public.deliveries USING btree (job_id);
CREATE INDEX ix_deliveries_next_attempt_at ON public.deliveries USING btree (next_attempt_at);
CREATE INDEX ix_deliveries_watch_id ON public.deliveries USING btree (watch_id);
CREATE INDEX ix_jobs_status ON public.jobs USING btree (status);
CREATE INDEX ix_ledger_account_id ON public.ledger USING btree (account_id);
CREATE INDEX ix_payments_account_id ON public.payments USING btree (account_id);
CREATE INDEX ix_request_log_account_id ON public.request_log USING btree (account_id);
CREATE INDEX ix_request_log_at ON public.request_log USING btree (at);
CREATE INDEX ix_reservations_account_id ON public.reservations USING btree (account_id);
CREATE INDEX ix_site_notes_revision ON public.site_notes USING btree (revision);
CREATE INDEX ix_site_notes_until ON public.site_notes USING btree (until);
CREATE INDEX ix_watch_events_watch_id ON public.watch_events USING btree (watch_id);
CREATE INDEX ix_watch_readings_watch_id ON public.watch_readings USING btree (watch_id);
CREATE INDEX ix_watches_account_id ON public.watches USING btree (account_id);
CREATE INDEX ix_watches_next_run_at ON public.watches USING btree (next_run_at);
ALTER TABLE ONLY public.api_keys
    ADD CONSTRAINT api_keys_account_id_fkey FOREIGN KEY (account_id) REFERENCES public.accounts(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.cached_pages
    ADD CONSTRAINT cached_pages_account_id_fkey FOREIGN KEY (account_id) REFERENCES public.accounts(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.deliveries
    ADD CONSTRAINT deliveries_account_id_fkey FOREIGN KEY (account_id) REFERENCES public.accounts(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.deliveries
    ADD CONSTRAINT deliveries_job_id_fkey FOREIGN KEY (job_id) REFERENCES public.jobs(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.deliveries
    ADD CONSTRAINT deliveries_watch_id_fkey FOREIGN KEY (watch_id) REFERENCES public.watches(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.extractor_leases
    ADD CONSTRAINT extractor_leases_account_id_fkey FOREIGN KEY (account_id) REFERENCES public.accounts(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.extractor_lessons
    ADD CONSTRAINT extractor_lessons_extractor_id_fkey FOREIGN KEY (extractor_id) REFERENCES public.extractors(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.extractor_variants
    ADD CONSTRAINT extractor_variants_extractor_id_fkey FOREIGN KEY (extractor_id) REFERENCES public.extractors(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.extractor_versions
    ADD CONSTRAINT extractor_versions_extractor_id_fkey FOREIGN KEY (extractor_id) REFERENCES public.extractors(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.extractors
    ADD CONSTRAINT extractors_account_id_fkey FOREIGN KEY (account_id) REFERENCES public.accounts(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.job_frontier
    ADD CONSTRAINT job_frontier_job_id_fkey FOREIGN KEY (job_id) REFERENCES public.jobs(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.job_results
    ADD CONSTRAINT job_results_job_id_fkey FOREIGN KEY (job_id) REFERENCES public.jobs(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.jobs
    ADD CONSTRAINT jobs_account_id_fkey FOREIGN KEY (account_id) REFERENCES public.accounts(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.ledger
    ADD CONSTRAINT ledger_account_id_fkey FOREIGN KEY (account_id) REFERENCES public.accounts(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.model_consultations
    ADD CONSTRAINT model_consultations_account_id_fkey FOREIGN KEY (account_id) REFERENCES public.accounts(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.payments
    ADD CONSTRAINT payments_account_id_fkey FOREIGN KEY (account_id) REFERENCES public.accounts(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.request_log
    ADD CONSTRAINT request_log_account_id_fkey FOREIGN KEY (account_id) REFERENCES public.accounts(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.reservations
    ADD CONSTRAINT reservations_account_id_fkey FOREIGN KEY (account_id) REFERENCES public.accounts(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.watch_events
    ADD CONSTRAINT watch_events_watch_id_fkey FOREIGN KEY (watch_id) REFERENCES public.watches(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.watch_readings
    ADD CONSTRAINT watch_readings_watch_id_fkey FOREIGN KEY (watch_id) REFERENCES public.watches(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.watched_pages
    ADD CONSTRAINT watched_pages_watch_id_fkey FOREIGN KEY (watch_id) REFERENCES public.watches(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.watches
    ADD CONSTRAINT watches_account_id_fkey FOREIGN KEY (account_id) REFERENCES public.accounts(id) ON DELETE CASCADE;
