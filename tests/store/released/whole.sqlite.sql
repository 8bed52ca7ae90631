BEGIN TRANSACTION;
CREATE TABLE accounts (
	id TEXT NOT NULL, 
	created_at DOUBLE NOT NULL, email TEXT, password_hash TEXT, suspended BOOLEAN DEFAULT 0 NOT NULL, balance BIGINT DEFAULT '0' NOT NULL, stripe_customer TEXT, subscription TEXT, subscription_at DOUBLE, 
	PRIMARY KEY (id)
);
INSERT INTO "accounts" VALUES('local',1.79871720016796255112e+09,NULL,NULL,0,0,NULL,NULL,NULL);
INSERT INTO "accounts" VALUES('demo',1.79871720016796255112e+09,NULL,NULL,0,0,NULL,NULL,NULL);
INSERT INTO "accounts" VALUES('acct_36474c66c2c3280e',1.79871720066461753845e+09,'owner@mail.example','$argon2id$v=19$m=65536,t=3,p=4$c/FhsoHdaS8bvXC0dku3rA$NvFRLJaVLUMEMCf1zFo/Dbsf7Zc6auffCWF1l88/hys',0,12050000,NULL,NULL,NULL);
INSERT INTO "accounts" VALUES('acct_acfe4ea6e4baa2db',1.79871720141254210472e+09,'other@mail.example','$argon2id$v=19$m=65536,t=3,p=4$Q/FgmDhSRB06DHR/c3Nr6A$TJZK2ckMwW/CEVNDOdalVPlFCcL1tODOGADNYUlD2wE',0,10000000,NULL,NULL,NULL);
CREATE TABLE alembic_version (
	version_num VARCHAR(32) NOT NULL, 
	CONSTRAINT alembic_version_pkc PRIMARY KEY (version_num)
);
INSERT INTO "alembic_version" VALUES('0004');
CREATE TABLE allowances (
	"key" TEXT NOT NULL, 
	used INTEGER NOT NULL, 
	resets_at DOUBLE NOT NULL, 
	PRIMARY KEY ("key")
);
INSERT INTO "allowances" VALUES('206e1ac77465e9b3ffa064a04085082668565e684ebe78daac952ee6b5862c45',2,1.79872080064591026306e+09);
CREATE TABLE api_keys (
	id TEXT NOT NULL, 
	account_id TEXT NOT NULL, 
	digest TEXT NOT NULL, 
	prefix TEXT NOT NULL, 
	name TEXT NOT NULL, 
	scopes JSON NOT NULL, 
	created_at DOUBLE NOT NULL, 
	expires_at DOUBLE, 
	PRIMARY KEY (id), 
	FOREIGN KEY(account_id) REFERENCES accounts (id) ON DELETE CASCADE, 
	UNIQUE (digest)
);
INSERT INTO "api_keys" VALUES('key_796b356eef7c40c5','acct_36474c66c2c3280e','c5b2f22766c621ac945be750de470339eda1567d91f8a4fca06247598b34e3b6','tamis_DDTI','first key','["scrape", "search", "jobs", "watches", "residential", "account"]',1.79871720117477917671e+09,NULL);
INSERT INTO "api_keys" VALUES('key_996ddae4a9e66ebe','acct_36474c66c2c3280e','1ebbbd171cbb2eea0ad161b41e0ac2a5cfd96c92a2caa5fc559f81d2584837da','tamis_AH0j','test','["scrape", "search", "jobs", "watches", "residential", "account"]',1.79871720132588744164e+09,NULL);
INSERT INTO "api_keys" VALUES('key_9bfd841fe3e01cd9','acct_acfe4ea6e4baa2db','5ac184709eb4906f70d64e0ec733b9a0b09915d1ad32af109c095b5273dbbded','tamis_kFn-','first key','["scrape", "search", "jobs", "watches", "residential", "account"]',1.79871720180674767494e+09,NULL);
CREATE TABLE cached_pages (
	"key" TEXT NOT NULL, 
	account_id TEXT NOT NULL, 
	stored_at DOUBLE NOT NULL, 
	size INTEGER NOT NULL, 
	response JSON NOT NULL, 
	body BLOB NOT NULL, 
	PRIMARY KEY ("key"), 
	FOREIGN KEY(account_id) REFERENCES accounts (id) ON DELETE CASCADE
);
INSERT INTO "cached_pages" VALUES('a940961013ffa3d46922190ac89a8f98534fef3814b4fe182c1703fe1d7190fe','acct_36474c66c2c3280e',1.79871720609403681755e+09,4188,'{"final_url": "http://site.example/news", "status": 200, "headers": {"server": "BaseHTTP/0.6 Python/3.11.6", "date": "Thu, 31 Dec 2026 11:40:06 GMT", "content-type": "text/html; charset=utf-8", "content-length": "92"}, "fetched_at": 1798717206.0815654, "egress": "direct/http", "browser": null, "kind": "ok", "warnings": [], "screenshot": null, "cookies": []}',X'3C7469746C653E4D656D62657273206F6E6C793C2F7469746C653E3C6D61696E3E3C68313E4D656D62657273206F6E6C793C2F68313E3C703E4E6F746573206F6E204D656D62657273206F6E6C792E3C2F703E3C756C3E3C2F756C3E');
CREATE TABLE deliveries (
	id TEXT NOT NULL, 
	account_id TEXT NOT NULL, 
	job_id TEXT, 
	watch_id TEXT, 
	sealed TEXT NOT NULL, 
	body TEXT NOT NULL, 
	state TEXT NOT NULL, 
	private_node TEXT, 
	attempts JSON NOT NULL, 
	created_at DOUBLE NOT NULL, 
	next_attempt_at DOUBLE, 
	PRIMARY KEY (id), 
	FOREIGN KEY(account_id) REFERENCES accounts (id) ON DELETE CASCADE, 
	FOREIGN KEY(job_id) REFERENCES jobs (id) ON DELETE CASCADE, 
	FOREIGN KEY(watch_id) REFERENCES watches (id) ON DELETE CASCADE
);
INSERT INTO "deliveries" VALUES('msg_ab0a61c622a5a36bd9ec9d62','acct_36474c66c2c3280e','job_5dd927aab5d221dc',NULL,'','{"type": "job.completed", "text": "The crawl of http://site.example ended (finished): 1 pages read, 2 failed.", "id": "job_5dd927aab5d221dc", "kind": "crawl", "status": "completed", "url": "http://site.example", "total": 3, "completed": 1, "failed": 2, "credits": 0.0, "stopReason": "finished", "warnings": [], "createdAt": "2026-12-31T11:40:04.079335Z", "finishedAt": "2026-12-31T11:40:05.794571Z", "expiresAt": "2300-10-16T11:40:05.794571Z", "timestamp": "2026-12-31T11:40:05.795792+00:00"}','delivered',NULL,'[{"at": 1798717206.0561671, "status": 200}]',1.79871720579575943947e+09,NULL);
INSERT INTO "deliveries" VALUES('msg_aad22a252e7bd479c77cdd46','acct_36474c66c2c3280e',NULL,'watch_c91b6e835104ec31','','{"type": "watch.changed", "watchId": "watch_c91b6e835104ec31", "text": "http://site.example/news changed: 2 lines added, 2 removed.", "url": "http://site.example/news", "diff": "--- before\n+++ after\n@@ -1,3 +1,3 @@\n-# Before\n+# Members only\n \n-Notes on Before.\n+Notes on Members only.\n", "changeCount": 1, "changes": [{"at": "2026-12-31T11:40:06.095382+00:00", "url": "http://site.example/news", "diff": "--- before\n+++ after\n@@ -1,3 +1,3 @@\n-# Before\n+# Members only\n \n-Notes on Before.\n+Notes on Members only.\n"}], "failing": [], "recovered": [], "timestamp": "2026-12-31T11:40:06.111318+00:00"}','delivered',NULL,'[{"at": 1798717206.2577038, "status": 200}]',1.79871720611128687859e+09,NULL);
INSERT INTO "deliveries" VALUES('msg_f45f851dcd4d5b5d511b7ed2','acct_36474c66c2c3280e',NULL,'watch_2a3e7a0e66f426fc','','{"type": "watch.changed", "watchId": "watch_2a3e7a0e66f426fc", "text": "http://site.example/news changed: 2 lines added, 2 removed.", "url": "http://site.example/news", "diff": "--- before\n+++ after\n@@ -1,3 +1,3 @@\n-# Before\n+# Members only\n \n-Notes on Before.\n+Notes on Members only.\n", "changeCount": 1, "changes": [{"at": "2026-12-31T11:40:06.295649+00:00", "url": "http://site.example/news", "diff": "--- before\n+++ after\n@@ -1,3 +1,3 @@\n-# Before\n+# Members only\n \n-Notes on Before.\n+Notes on Members only.\n"}], "failing": [], "recovered": [], "timestamp": "2026-12-31T11:40:06.313615+00:00"}','delivered',NULL,'[{"at": 1798717206.4134946, "status": 200}]',1.79871720631358408928e+09,NULL);
CREATE TABLE extractor_leases (
	account_id TEXT NOT NULL, 
	"key" TEXT NOT NULL, 
	holder TEXT NOT NULL, 
	expires_at DOUBLE NOT NULL, 
	PRIMARY KEY (account_id, "key"), 
	FOREIGN KEY(account_id) REFERENCES accounts (id) ON DELETE CASCADE
);
CREATE TABLE extractor_lessons (
	extractor_id TEXT NOT NULL, 
	position INTEGER NOT NULL, 
	about JSON NOT NULL, 
	body BLOB NOT NULL, 
	PRIMARY KEY (extractor_id, position), 
	FOREIGN KEY(extractor_id) REFERENCES extractors (id) ON DELETE CASCADE
);
INSERT INTO "extractor_lessons" VALUES('96e22e3e76f8e57c',0,'{"page": ["text/html; charset=utf-8", "http://site.example/p/0"], "rows": [{"title": "Blue kettle", "price": 47.82, "sku": "KT-1040"}]}',X'789C4D90C14EC3300C865F25E4BEA5454370F02CB10320ED3810E7B4F5DA68695365EEA43ECFDE644F86DB14C6C571ECCF7FFE181EAA50F2D8936AB8F5085354DE76F55653B77ADF692991AD10D8B1273C34A107937230A953846A4C144584CE5E10AC6A221DB7DA68FC082D81B1A8EE455B848135BE4EC7D402330F995F89D6BA4E3422BBD2932ABD3D9FB7BA8FA11A4A9EFCE4B8F303A913B1D890B11CA1BF63AE248DB7EBE679FDF208A617E7B698DCB2287383DFE4EA469E9514B8C25C9D6AB9C837CC0C24E8B0FFFA23F69FAB3CDB64FF20B3289AC5A264C9F23104960FBC4522559177178AA30A12D5EDFA94AD3311591030696B66DEFA0F5EE08280');
CREATE TABLE extractor_variants (
	extractor_id TEXT NOT NULL, 
	version INTEGER NOT NULL, 
	position INTEGER NOT NULL, 
	source TEXT NOT NULL, 
	spec JSON NOT NULL, 
	notes JSON NOT NULL, 
	PRIMARY KEY (extractor_id, version, position), 
	FOREIGN KEY(extractor_id) REFERENCES extractors (id) ON DELETE CASCADE
);
INSERT INTO "extractor_variants" VALUES('96e22e3e76f8e57c',1,0,'examples','{"fields": {"title": {"selector": "h1"}, "price": {"selector": "p.price", "transform": ["toNumber"]}, "sku": {"label": "SKU"}}}','{"id": "3b01a6d3cd8a4068", "family": "687639ddf64d6ef7", "taught": {"title": 1798717204.031076, "price": 1798717204.031076, "sku": 1798717204.031076}, "barred": [], "written": false}');
CREATE TABLE extractor_versions (
	extractor_id TEXT NOT NULL, 
	version INTEGER NOT NULL, 
	reason TEXT NOT NULL, 
	created_at DOUBLE NOT NULL, 
	PRIMARY KEY (extractor_id, version), 
	FOREIGN KEY(extractor_id) REFERENCES extractors (id) ON DELETE CASCADE
);
INSERT INTO "extractor_versions" VALUES('96e22e3e76f8e57c',1,'taught',1.79871720404424548149e+09);
CREATE TABLE extractors (
	id TEXT NOT NULL, 
	account_id TEXT NOT NULL, 
	site TEXT NOT NULL, 
	schema_key TEXT NOT NULL, 
	schema JSON NOT NULL, 
	version INTEGER NOT NULL, 
	revision INTEGER NOT NULL, 
	taught_at DOUBLE NOT NULL, 
	updated_at DOUBLE NOT NULL, 
	memory JSON NOT NULL, 
	PRIMARY KEY (id), 
	CONSTRAINT one_extractor_a_schema UNIQUE (account_id, site, schema_key), 
	FOREIGN KEY(account_id) REFERENCES accounts (id) ON DELETE CASCADE
);
INSERT INTO "extractors" VALUES('96e22e3e76f8e57c','acct_36474c66c2c3280e','127.0.0.1:41249','781b22641b8e5f42e426fa4a40696dfe','{"type": "object", "properties": {"title": {"type": "string"}, "price": {"type": "number"}, "sku": {"type": "string"}}}',1,1,1.79871720404424548149e+09,1.79871720404424548149e+09,'{"variants": {"3b01a6d3cd8a4068": {"traits": {"title": {"places": [539374057], "paths": [1626115789], "labels": [3404089523], "shapes": ["words"], "masks": [""], "flaws": [], "seen": 1, "missing": 0, "filled": 1.0, "tag": "h1", "names": ["product"], "formal": false, "echoed": false, "around": {"-2 1909853392": 1, "-1 3052675811": 1, "1 2376100435": 1, "2 130897217": 1, "3 71385263": 1}, "rivals": [4819431, 2892647586]}, "price": {"places": [2538132037], "paths": [526637594], "labels": [3006178682], "shapes": ["money"], "masks": [""], "flaws": [], "seen": 1, "missing": 0, "filled": 1.0, "tag": "p", "names": ["price", "product"], "formal": false, "echoed": false, "around": {"-3 1909853392": 1, "-2 3052675811": 1, "-1 900868781": 1, "1 130897217": 1, "2 71385263": 1, "3 261109956": 1}, "rivals": []}, "sku": {"places": [242164724], "paths": [1284137647], "labels": [0], "shapes": ["code"], "masks": ["A-9999"], "flaws": [], "seen": 1, "missing": 0, "filled": 1.0, "tag": "td", "names": [], "formal": true, "echoed": false, "around": {"-3 130897217": 1, "-2 71385263": 1, "-1 261109956": 1, "1 3460260405": 1}, "rivals": []}}, "templates": ["/p/*"], "gaps": [], "samples": [{"url": "http://site.example/p/0", "rows": [{"title": "Blue kettle", "price": 47.82, "sku": "KT-1040"}]}], "home": null, "other_lists": [], "studied": 1, "uses": 0, "lent": ""}}, "heals": {}}');
CREATE TABLE job_frontier (
	job_id TEXT NOT NULL, 
	"key" TEXT NOT NULL, 
	url TEXT NOT NULL, 
	origin TEXT NOT NULL, 
	depth INTEGER NOT NULL, 
	position INTEGER NOT NULL, 
	inputs JSON, 
	state INTEGER NOT NULL, 
	node TEXT, 
	visited_depth INTEGER, 
	PRIMARY KEY (job_id, "key"), 
	FOREIGN KEY(job_id) REFERENCES jobs (id) ON DELETE CASCADE
);
INSERT INTO "job_frontier" VALUES('job_5dd927aab5d221dc','a81b3aed4ef197306c55680e','http://site.example/','http://site.example',0,0,'null',2,NULL,0);
INSERT INTO "job_frontier" VALUES('job_5dd927aab5d221dc','a8999180e3135799a360e11b','http://site.example/p/0','http://site.example',1,1,'null',2,'c32a22b31049e92e',1);
INSERT INTO "job_frontier" VALUES('job_5dd927aab5d221dc','43907f26c2c86266da847620','http://site.example/gone','http://site.example',1,2,'null',2,'c32a22b31049e92e',1);
INSERT INTO "job_frontier" VALUES('job_1562d5d4c92c0034','95f14d7d68d0a6fb945686b4','http://site.example/','http://site.example',0,0,'[0]',2,'c32a22b31049e92e',0);
INSERT INTO "job_frontier" VALUES('job_1562d5d4c92c0034','20d94d3bea1622e6a8e42f19','http://site.example/slow','http://site.example',0,1,'[1]',1,'c32a22b31049e92e',NULL);
CREATE TABLE job_results (
	job_id TEXT NOT NULL, 
	number INTEGER NOT NULL, 
	failed BOOLEAN NOT NULL, 
	size INTEGER NOT NULL, 
	body BLOB NOT NULL, 
	PRIMARY KEY (job_id, number), 
	FOREIGN KEY(job_id) REFERENCES jobs (id) ON DELETE CASCADE
);
INSERT INTO "job_results" VALUES('job_5dd927aab5d221dc',1,1,388,X'7B2275726C223A2022687474703A2F2F3132372E302E302E313A34313234392F222C20226572726F72223A207B22636F6465223A202263616E6E6F745F65787472616374222C20226D657373616765223A20225468697320646F6573206E6F74206C6F6F6B206C696B652074686520706167657320746861742074686520657874726163746F72206B6E6F77732E20546F6F20666577206F66207468657365206669656C647320636F756C6420626520666F756E64207769746820636F6E666964656E63652E20496620746865207061676520686173207468656D2C2073686F77206974206F6E63653A2074616D697320746561636820687474703A2F2F3132372E302E302E313A34313234392F207469746C653D56414C55452070726963653A6E756D6265723D56414C554520736B753D56414C5545222C2022726574727961626C65223A2066616C73652C202264657461696C73223A207B22756E7265736F6C766564223A205B227469746C65222C20227072696365222C2022736B75225D7D7D7D');
INSERT INTO "job_results" VALUES('job_5dd927aab5d221dc',2,0,919,X'7B2275726C223A22687474703A2F2F3132372E302E302E313A34313234392F702F30222C2266696E616C55726C223A22687474703A2F2F3132372E302E302E313A34313234392F702F30222C2264617461223A7B227469746C65223A22426C7565206B6574746C65222C227072696365223A34372E38322C22736B75223A224B542D31303430227D2C2270726F76656E616E6365223A7B227469746C65223A7B2273656C6563746F72223A226831222C22726177223A22426C7565206B6574746C65222C22666F756E64223A317D2C227072696365223A7B2273656C6563746F72223A22702E7072696365222C22726177223A22C2A334372E3832222C22666F756E64223A317D2C22736B75223A7B2273656C6563746F72223A2268746D6C203E20626F6479203E206D61696E203E2061727469636C65203E207461626C65203E2074626F6479203E2074723A6E74682D6F662D74797065283229203E207464222C22726177223A224B542D31303430222C22666F756E64223A312C226C6162656C223A22534B55227D7D2C226D65746164617461223A7B227469746C65223A2253686F70222C226465736372697074696F6E223A6E756C6C2C22617574686F72223A6E756C6C2C227075626C6973686564223A6E756C6C2C226C616E6775616765223A22656E2D4742222C2263616E6F6E6963616C223A6E756C6C2C22696D616765223A6E756C6C2C22736974654E616D65223A6E756C6C2C227061676573223A6E756C6C2C22737461747573223A3230302C22636F6E74656E7454797065223A22746578742F68746D6C227D2C227761726E696E6773223A5B5D2C226D657461223A7B2274696572223A226361636865222C22746F6B656E73223A302C22746F6B656E735361766564223A39372C2263726564697473223A302E302C22656772657373223A226E6F6E65222C2262726F77736572223A6E756C6C2C22656C61707365644D73223A362C22666574636865644174223A22323032362D31322D33315431313A34303A30332E3231383338395A222C22657874726163746F72223A7B226964223A2239366532326533653736663865353763222C2276657273696F6E223A312C2276617269616E74223A302C22736F75726365223A226578616D706C6573227D2C2267726F756E646564223A747275652C226865616C6564223A66616C73652C22636F616C6573636564223A66616C73652C22656D707479223A66616C73652C22756E7265736F6C766564223A5B5D7D7D');
INSERT INTO "job_results" VALUES('job_5dd927aab5d221dc',3,1,194,X'7B2275726C223A2022687474703A2F2F3132372E302E302E313A34313234392F676F6E65222C20226572726F72223A207B22636F6465223A20227461726765745F6572726F72222C20226D657373616765223A20223132372E302E302E3120616E7377657265642034303420666F72202F676F6E652E222C2022726574727961626C65223A2066616C73652C202264657461696C73223A207B22737461747573223A203430342C2022636C617373223A2022636C69656E745F6572726F72227D7D7D');
INSERT INTO "job_results" VALUES('job_1562d5d4c92c0034',1,0,667,X'7B2275726C223A22687474703A2F2F3132372E302E302E313A34313234392F222C2266696E616C55726C223A22687474703A2F2F3132372E302E302E313A34313234392F222C226D61726B646F776E223A222320486F6D655C6E5C6E4E6F746573206F6E20486F6D652E5C6E5C6E2D205B52656164206F6E5D28687474703A2F2F3132372E302E302E313A34313234392F702F30295C6E2D205B52656164206F6E5D28687474703A2F2F3132372E302E302E313A34313234392F676F6E6529222C226D65746164617461223A7B227469746C65223A22486F6D65222C226465736372697074696F6E223A6E756C6C2C22617574686F72223A6E756C6C2C227075626C6973686564223A6E756C6C2C226C616E6775616765223A6E756C6C2C2263616E6F6E6963616C223A6E756C6C2C22696D616765223A6E756C6C2C22736974654E616D65223A6E756C6C2C227061676573223A6E756C6C2C22737461747573223A3230302C22636F6E74656E7454797065223A22746578742F68746D6C227D2C227761726E696E6773223A5B5D2C226D657461223A7B2274696572223A2272656164222C22746F6B656E73223A302C22746F6B656E735361766564223A302C2263726564697473223A302E302C22656772657373223A226469726563742F68747470222C2262726F77736572223A6E756C6C2C22656C61707365644D73223A31372C22666574636865644174223A22323032362D31322D33315431313A34303A30362E3631333039305A222C22657874726163746F72223A6E756C6C2C2267726F756E646564223A747275652C226865616C6564223A66616C73652C22636F616C6573636564223A66616C73652C22656D707479223A66616C73652C22756E7265736F6C766564223A5B5D7D2C22696E70757473223A5B305D7D');
CREATE TABLE jobs (
	id TEXT NOT NULL, 
	account_id TEXT NOT NULL, 
	scopes JSON, 
	idempotency_key TEXT, 
	request_digest TEXT NOT NULL, 
	kind TEXT NOT NULL, 
	request JSON NOT NULL, 
	sealed TEXT, 
	has_webhook BOOLEAN NOT NULL, 
	status TEXT NOT NULL, 
	private_node TEXT, 
	root TEXT, 
	seeded BOOLEAN NOT NULL, 
	page_limit INTEGER NOT NULL, 
	discovered INTEGER NOT NULL, 
	skipped INTEGER NOT NULL, 
	completed INTEGER NOT NULL, 
	failed INTEGER NOT NULL, 
	size BIGINT NOT NULL, 
	credits DOUBLE NOT NULL, 
	cut_by TEXT, 
	stop_reason TEXT, 
	warnings JSON NOT NULL, 
	created_at DOUBLE NOT NULL, 
	started_at DOUBLE, 
	finished_at DOUBLE, 
	PRIMARY KEY (id), 
	FOREIGN KEY(account_id) REFERENCES accounts (id) ON DELETE CASCADE, 
	CONSTRAINT one_job_a_key UNIQUE (account_id, idempotency_key)
);
INSERT INTO "jobs" VALUES('job_5dd927aab5d221dc','acct_36474c66c2c3280e','["scrape", "search", "jobs", "watches", "residential", "account"]',NULL,'5267c94a382755726b020ca0f756a67cfc38baaa499221ad78ddd0afdb5ee635','crawl','{"scrape": {"fields": {"title": "string", "price": "number", "sku": "string"}}, "url": "http://site.example", "excludePaths": ["/about"]}',NULL,1,'completed',NULL,'http://site.example/',1,100,3,0,1,2,1501,0.0,NULL,'finished','[]',1.79871720407933497429e+09,1.79871720559113097191e+09,1.79871720579457092285e+09);
INSERT INTO "jobs" VALUES('job_1562d5d4c92c0034','acct_36474c66c2c3280e','["scrape", "search", "jobs", "watches", "residential", "account"]',NULL,'5d41beb0c779a0754e52125184415b425e37b9e0872c7b3b6840f821901e7719','batch','{"scrape": {}, "url": "http://site.example/"}','gAAAAABrNj8WrA9IQDoKYMMSO-4PvBcY630ysVJNDOGpGAPqSUXlVLffZk39-nl2VqA0F9uTwInNTHIQmo13sdS3Oc8WLRslKq50jfFc3C2mScvOEyGeBhFhOLB95l9FIVcETtvvaJzl',0,'running',NULL,NULL,1,2,2,0,1,0,667,0.0,NULL,NULL,'[]',1.79871720638174629211e+09,1.79871720650422286987e+09,NULL);
CREATE TABLE ledger (
	id INTEGER NOT NULL, 
	account_id TEXT NOT NULL, 
	at DOUBLE NOT NULL, 
	kind TEXT NOT NULL, 
	amount BIGINT NOT NULL, 
	note TEXT NOT NULL, 
	PRIMARY KEY (id), 
	FOREIGN KEY(account_id) REFERENCES accounts (id) ON DELETE CASCADE
);
INSERT INTO "ledger" VALUES(1,'acct_36474c66c2c3280e',1.798717201174233675e+09,'grant',10000000,'sign-up');
INSERT INTO "ledger" VALUES(2,'acct_acfe4ea6e4baa2db',1.79871720180659937859e+09,'grant',10000000,'sign-up');
INSERT INTO "ledger" VALUES(3,'acct_36474c66c2c3280e',1.79871720309293794632e+09,'grant',2050000,'by the operator');
CREATE TABLE model_consultations (
	account_id TEXT NOT NULL, 
	"key" TEXT NOT NULL, 
	at DOUBLE NOT NULL, 
	skeleton TEXT NOT NULL, 
	calls INTEGER NOT NULL, 
	failed BOOLEAN NOT NULL, 
	PRIMARY KEY (account_id, "key", at), 
	FOREIGN KEY(account_id) REFERENCES accounts (id) ON DELETE CASCADE
);
CREATE TABLE nodes (
	id TEXT NOT NULL, 
	seen_at DOUBLE NOT NULL, 
	is_private BOOLEAN NOT NULL, 
	PRIMARY KEY (id)
);
INSERT INTO "nodes" VALUES('c32a22b31049e92e',1.7987172040926668644e+09,0);
CREATE TABLE origin_paces (
	origin TEXT NOT NULL, 
	full_at DOUBLE NOT NULL, 
	PRIMARY KEY (origin)
);
CREATE TABLE payments (
	id TEXT NOT NULL, 
	account_id TEXT, 
	credits BIGINT NOT NULL, 
	refunded_share DOUBLE NOT NULL, 
	disputes JSON NOT NULL, 
	taken_back BIGINT NOT NULL, 
	PRIMARY KEY (id), 
	FOREIGN KEY(account_id) REFERENCES accounts (id) ON DELETE CASCADE
);
CREATE TABLE proxy_usage (
	day INTEGER NOT NULL, 
	bytes BIGINT NOT NULL, 
	PRIMARY KEY (day)
);
CREATE TABLE request_log (
	id INTEGER NOT NULL, 
	account_id TEXT NOT NULL, 
	at DOUBLE NOT NULL, 
	day TEXT NOT NULL, 
	url TEXT, 
	tier TEXT, 
	network TEXT, 
	tokens INTEGER NOT NULL, 
	tokens_saved INTEGER NOT NULL, 
	credits BIGINT NOT NULL, 
	outcome TEXT NOT NULL, 
	PRIMARY KEY (id), 
	FOREIGN KEY(account_id) REFERENCES accounts (id) ON DELETE CASCADE
);
INSERT INTO "request_log" VALUES(1,'acct_36474c66c2c3280e',1.7987172056927690506e+09,'2026-12-31','http://site.example/',NULL,NULL,0,0,0,'cannot_extract');
INSERT INTO "request_log" VALUES(2,'acct_36474c66c2c3280e',1.79871720576756095886e+09,'2026-12-31','http://site.example/p/0','cache','none',0,97,0,'ok');
INSERT INTO "request_log" VALUES(3,'acct_36474c66c2c3280e',1.7987172057926928997e+09,'2026-12-31','http://site.example/gone',NULL,NULL,0,0,0,'target_error');
INSERT INTO "request_log" VALUES(4,'acct_36474c66c2c3280e',1.7987172058590259552e+09,'2026-12-31','http://site.example/news','read','direct/http',0,0,0,'ok');
INSERT INTO "request_log" VALUES(5,'acct_36474c66c2c3280e',1.79871720590289497375e+09,'2026-12-31','http://site.example/news','read','direct/http',0,0,0,'ok');
INSERT INTO "request_log" VALUES(6,'acct_36474c66c2c3280e',1.79871720600677108765e+09,'2026-12-31','http://site.example/news','read','direct/http',0,0,0,'ok');
INSERT INTO "request_log" VALUES(7,'acct_36474c66c2c3280e',1798717206.09516,'2026-12-31','http://site.example/news','read','direct/http',0,0,0,'ok');
INSERT INTO "request_log" VALUES(8,'acct_36474c66c2c3280e',1.79871720625021505356e+09,'2026-12-31','http://site.example/news','read','direct/http',0,0,0,'ok');
INSERT INTO "request_log" VALUES(9,'acct_36474c66c2c3280e',1.79871720629543209076e+09,'2026-12-31','http://site.example/news','read','direct/http',0,0,0,'ok');
INSERT INTO "request_log" VALUES(10,'acct_36474c66c2c3280e',1798717206.61387,'2026-12-31','http://site.example/','read','direct/http',0,0,0,'ok');
CREATE TABLE reservations (
	id TEXT NOT NULL, 
	account_id TEXT NOT NULL, 
	amount BIGINT NOT NULL, 
	node TEXT NOT NULL, 
	expires_at DOUBLE NOT NULL, 
	PRIMARY KEY (id), 
	FOREIGN KEY(account_id) REFERENCES accounts (id) ON DELETE CASCADE
);
CREATE TABLE site_notes (
	topic TEXT NOT NULL, 
	subject TEXT NOT NULL, 
	value TEXT NOT NULL, 
	until DOUBLE NOT NULL, 
	revision BIGINT NOT NULL, 
	PRIMARY KEY (topic, subject)
);
CREATE TABLE watch_events (
	id INTEGER NOT NULL, 
	watch_id TEXT NOT NULL, 
	kind TEXT NOT NULL, 
	announced BOOLEAN NOT NULL, 
	size INTEGER NOT NULL, 
	body JSON NOT NULL, 
	PRIMARY KEY (id), 
	FOREIGN KEY(watch_id) REFERENCES watches (id) ON DELETE CASCADE
);
INSERT INTO "watch_events" VALUES(1,'watch_b6a6551d949215dd','change',1,207,'{"at": "2026-12-31T11:40:05.903150+00:00", "url": "http://site.example/news", "diff": "--- before\n+++ after\n@@ -1,3 +1,3 @@\n-# Before\n+# Members only\n \n-Notes on Before.\n+Notes on Members only.\n"}');
INSERT INTO "watch_events" VALUES(2,'watch_c91b6e835104ec31','change',1,207,'{"at": "2026-12-31T11:40:06.095382+00:00", "url": "http://site.example/news", "diff": "--- before\n+++ after\n@@ -1,3 +1,3 @@\n-# Before\n+# Members only\n \n-Notes on Before.\n+Notes on Members only.\n"}');
INSERT INTO "watch_events" VALUES(3,'watch_2a3e7a0e66f426fc','change',1,207,'{"at": "2026-12-31T11:40:06.295649+00:00", "url": "http://site.example/news", "diff": "--- before\n+++ after\n@@ -1,3 +1,3 @@\n-# Before\n+# Members only\n \n-Notes on Before.\n+Notes on Members only.\n"}');
CREATE TABLE watch_readings (
	id INTEGER NOT NULL, 
	watch_id TEXT NOT NULL, 
	size INTEGER NOT NULL, 
	body JSON NOT NULL, 
	PRIMARY KEY (id), 
	FOREIGN KEY(watch_id) REFERENCES watches (id) ON DELETE CASCADE
);
INSERT INTO "watch_readings" VALUES(1,'watch_b6a6551d949215dd',142,'{"at": "2026-12-31T11:40:05.859226+00:00", "url": "http://site.example/news", "changed": false, "markdown": "# Before\n\nNotes on Before."}');
INSERT INTO "watch_readings" VALUES(2,'watch_b6a6551d949215dd',153,'{"at": "2026-12-31T11:40:05.903150+00:00", "url": "http://site.example/news", "changed": true, "markdown": "# Members only\n\nNotes on Members only."}');
INSERT INTO "watch_readings" VALUES(3,'watch_c91b6e835104ec31',142,'{"at": "2026-12-31T11:40:06.006877+00:00", "url": "http://site.example/news", "changed": false, "markdown": "# Before\n\nNotes on Before."}');
INSERT INTO "watch_readings" VALUES(4,'watch_c91b6e835104ec31',153,'{"at": "2026-12-31T11:40:06.095382+00:00", "url": "http://site.example/news", "changed": true, "markdown": "# Members only\n\nNotes on Members only."}');
INSERT INTO "watch_readings" VALUES(5,'watch_2a3e7a0e66f426fc',142,'{"at": "2026-12-31T11:40:06.250324+00:00", "url": "http://site.example/news", "changed": false, "markdown": "# Before\n\nNotes on Before."}');
INSERT INTO "watch_readings" VALUES(6,'watch_2a3e7a0e66f426fc',153,'{"at": "2026-12-31T11:40:06.295649+00:00", "url": "http://site.example/news", "changed": true, "markdown": "# Members only\n\nNotes on Members only."}');
CREATE TABLE watched_pages (
	watch_id TEXT NOT NULL, 
	position INTEGER NOT NULL, 
	url TEXT NOT NULL, 
	checked_at DOUBLE NOT NULL, 
	failures INTEGER NOT NULL, 
	latest JSON, 
	PRIMARY KEY (watch_id, position), 
	FOREIGN KEY(watch_id) REFERENCES watches (id) ON DELETE CASCADE
);
INSERT INTO "watched_pages" VALUES('watch_b6a6551d949215dd',0,'http://site.example/news',1.7987172059031496048e+09,0,'{"markdown": "# Members only\n\nNotes on Members only."}');
INSERT INTO "watched_pages" VALUES('watch_c91b6e835104ec31',0,'http://site.example/news',1.79871720609538197517e+09,0,'{"markdown": "# Members only\n\nNotes on Members only."}');
INSERT INTO "watched_pages" VALUES('watch_2a3e7a0e66f426fc',0,'http://site.example/news',1.79871720629564857483e+09,0,'{"markdown": "# Members only\n\nNotes on Members only."}');
CREATE TABLE watches (
	id TEXT NOT NULL, 
	account_id TEXT NOT NULL, 
	scopes JSON, 
	request JSON NOT NULL, 
	sealed TEXT NOT NULL, 
	has_webhook BOOLEAN NOT NULL, 
	url_count INTEGER NOT NULL, 
	created_at DOUBLE NOT NULL, 
	last_run_at DOUBLE, 
	next_run_at DOUBLE, 
	PRIMARY KEY (id), 
	FOREIGN KEY(account_id) REFERENCES accounts (id) ON DELETE CASCADE
);
INSERT INTO "watches" VALUES('watch_b6a6551d949215dd','acct_36474c66c2c3280e','["scrape", "search", "jobs", "watches", "residential", "account"]','{"url": "http://site.example/news", "scrape": {}}','gAAAAABrNj8Vzg4U0qUDL0dW7ujEvXXbQhRejssHLU0B9DakDE5S7HFyBp6cgKHkIoGnemik5oNdnzMTdtuJ3USQjsMeRNGzArwqp_Ux1LPbGgc3kKgdtonkz65AvpmfIAIap5isaYgYKI5YiTQYrpkC2qxaxLzXt5DLqZOUt2ThwtbNzdyZ6uc=',0,1,1.79871720585314631462e+09,1.79871720590882468224e+09,NULL);
INSERT INTO "watches" VALUES('watch_c91b6e835104ec31','acct_36474c66c2c3280e','["scrape", "search", "jobs", "watches", "residential", "account"]','{"url": "http://site.example/news", "scrape": {}}','gAAAAABrNj8WpjSV9iE8iNXWuddJ7XktCHOGFzk4H3kqQIGgbiHnMc1KjddGzzqmPYosEn7Q09NO8sryreBJ_52nTtIWScNgDlbt34Tm8Y_6ZCq1hlrSlaegjL67R6R925eyZB5wOjcRmi1e-K9hij7PVxTrwnQeQ2Pv0w9aK9aaHn50mbGGy32CX5LvMgcSCKjKS5J6trB_aRGP6wz89IoRIwVZ9hk-Ok2yD1OPcTEAqhJS2MTdWF0=',1,1,1.79871720598889017105e+09,1.79871720611049866676e+09,NULL);
INSERT INTO "watches" VALUES('watch_2a3e7a0e66f426fc','acct_36474c66c2c3280e','["scrape", "search", "jobs", "watches", "residential", "account"]','{"url": "http://site.example/news", "scrape": {}}','gAAAAABrNj8W6PMUmF9mYZP4_JaqaIgWwlgYo4O6Q1lXMb6pH0Nxm_Dzxlcoc5tIk7fD3Y8-R-Wbly545O_ARftuN17QVu4aLiFs9Opkt5Iye8SYi36_4h0H--ljNwzVKIDNq-B-7Z9_B3lOkU7DuC6YYCeN0dd_jCR01hLoYWBFNXQyinZ9PUP4KEysDsPnQISJ-rrcWzaxRk3V3740bLSU4NjqX15yovnrudUVQyEEtuVcdRW36lXOPasUSAvmpQ7SNgAIksUdzi0Xqpai9c80zxCrNHTgmcHVb-BRh-EJiOerQOzcraA=',1,1,1.79871720620051550865e+09,1.79871720631265711784e+09,NULL);
CREATE INDEX ix_cached_pages_stored_at ON cached_pages (stored_at);
CREATE INDEX ix_cached_pages_account_id ON cached_pages (account_id);
CREATE INDEX ix_site_notes_until ON site_notes (until);
CREATE INDEX ix_site_notes_revision ON site_notes (revision);
CREATE INDEX ix_jobs_status ON jobs (status);
CREATE INDEX ix_watches_account_id ON watches (account_id);
CREATE INDEX ix_watches_next_run_at ON watches (next_run_at);
CREATE INDEX ix_deliveries_job_id ON deliveries (job_id);
CREATE INDEX ix_deliveries_next_attempt_at ON deliveries (next_attempt_at);
CREATE INDEX ix_deliveries_watch_id ON deliveries (watch_id);
CREATE INDEX frontier_order ON job_frontier (job_id, state, origin, depth, position);
CREATE INDEX ix_watch_events_watch_id ON watch_events (watch_id);
CREATE INDEX ix_watch_readings_watch_id ON watch_readings (watch_id);
CREATE INDEX ix_allowances_resets_at ON allowances (resets_at);
CREATE INDEX ix_api_keys_account_id ON api_keys (account_id);
CREATE INDEX ix_ledger_account_id ON ledger (account_id);
CREATE INDEX ix_payments_account_id ON payments (account_id);
CREATE INDEX ix_request_log_account_id ON request_log (account_id);
CREATE INDEX ix_request_log_at ON request_log (at);
CREATE INDEX ix_reservations_account_id ON reservations (account_id);
CREATE UNIQUE INDEX ix_accounts_email ON accounts (email);
CREATE INDEX ix_accounts_stripe_customer ON accounts (stripe_customer);
COMMIT;
