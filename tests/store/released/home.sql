BEGIN TRANSACTION;
CREATE TABLE accounts (
	id TEXT NOT NULL, 
	created_at DOUBLE NOT NULL, email TEXT, password_hash TEXT, suspended BOOLEAN DEFAULT 0 NOT NULL, balance BIGINT DEFAULT '0' NOT NULL, stripe_customer TEXT, subscription TEXT, subscription_at DOUBLE, 
	PRIMARY KEY (id)
);
INSERT INTO "accounts" VALUES('local',1.79869225993015551567e+09,NULL,NULL,0,0,NULL,NULL,NULL);
INSERT INTO "accounts" VALUES('demo',1.79869225993015551567e+09,NULL,NULL,0,0,NULL,NULL,NULL);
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
INSERT INTO "extractor_lessons" VALUES('0fb61da2d2bc1c2e',0,'{"page": ["text/html; charset=utf-8", "https://taught.example/p/0"], "rows": [{"title": "Blue kettle", "price": 147.82, "sku": "KT-1040"}]}',X'789C4D50C14EC3300CFD9590FBE6160DC1C1B5C40E80B4E3E003D2D65B2AD2A6CABC49FD9EFDC9BE0C671D8C8BE3F83DBF671B1FDAD8C834B2F1D207C21C4D70C3BEB23C2CDED7564BEC5A42E924306D7D1C11E61C6146EAD84E338B13E1E04E84CEF8C4BBCA82A58FD8338223732FBA3A1EC5D26B7E3284706D825F89DE75836A24E99A6CE34B5A87239B6F16B5555A49389A26B8C3A1B263EA1AB67439AF9E972F8F08E33F4C92EA65ACBC83E2EAAC296A239EB69B2FDDC66BDED2E6735116AB42FFBA136402DCC8F0370ACCA3ED62141DF42D319B964377E23499A8D15CCE4FC5B250911B0561BE0E5CAFFB0320047A03');
INSERT INTO "extractor_lessons" VALUES('a2b6d0ee3e19cb53',0,'{"page": ["text/html; charset=utf-8", "https://twice.example/p/1"], "rows": [{"title": "Stoneware teapot", "price": 23.5, "sku": "TP-2211"}]}',X'789C4D504D6F83300CFD2B59EE34C0D49BB1B41EF6719BD4493B07E242344810B84CFC9EFE93FEB21968B75D1C3FBF67E7D9F0E062C5734FAAE1AE4558A26A6DA80B4D2179396829917508ECB9253C36B107B3E56036A68C6EDE543420043B2158D50C742AB4D1F81A3B026351FD156D19CFACF16979160ACCDA64EE233AEB03C24815FB1854D5DA712C74EFFAC54BFE0F27C176A4F1C831D0B71D4831D93ECAC82647707EBA4BCBF32CAD255E2FF9E36E9F8229E533E145241B3BC637A64E55D1895141E01C7EBC27799E6582DDAAF8245F37FC4B67EAABDE38B38C3037AF926DDE4F31B26CF23C102947AD9F68985594A8AE977DBA4BC5C34D2266D6F399F5FC3FF0148562');
INSERT INTO "extractor_lessons" VALUES('a2b6d0ee3e19cb53',1,'{"page": ["text/html; charset=utf-8", "https://twice.example/p/0"], "rows": [{"title": "Blue kettle", "price": 47.82, "sku": "KT-1040"}]}',X'789C4D90C14EC3300C865F25E4BEA5454370F02CB10320ED3810E7B4F5DA68695365EEA43ECFDE644F86DB14C6C571ECCF7FFE181EAA50F2D8936AB8F5085354DE76F55653B77ADF692991AD10D8B1273C34A107937230A953846A4C144584CE5E10AC6A221DB7DA68FC082D81B1A8EE455B848135BE4EC7D402330F995F89D6BA4E3422BBD2932ABD3D9FB7BA8FA11A4A9EFCE4B8F303A913B1D890B11CA1BF63AE248DB7EBE679FDF208A617E7B698DCB2287383DFE4EA469E9514B8C25C9D6AB9C837CC0C24E8B0FFFA23F69FAB3CDB64FF20B3289AC5A264C9F23104960FBC4522559177178AA30A12D5EDFA94AD3311591030696B66DEFA0F5EE08280');
INSERT INTO "extractor_lessons" VALUES('6979a7d50b3689a7',0,'{"page": ["text/html; charset=utf-8", "https://healed.example/p/0"], "rows": [{"title": "Blue kettle", "price": 47.82, "sku": "KT-1040"}]}',X'789C4D90C14EC3300C865F25E4BEA5454370F02CB10320ED3810E7B4F5DA68695365EEA43ECFDE644F86DB14C6C571ECCF7FFE181EAA50F2D8936AB8F5085354DE76F55653B77ADF692991AD10D8B1273C34A107937230A953846A4C144584CE5E10AC6A221DB7DA68FC082D81B1A8EE455B848135BE4EC7D402330F995F89D6BA4E3422BBD2932ABD3D9FB7BA8FA11A4A9EFCE4B8F303A913B1D890B11CA1BF63AE248DB7EBE679FDF208A617E7B698DCB2287383DFE4EA469E9514B8C25C9D6AB9C837CC0C24E8B0FFFA23F69FAB3CDB64FF20B3289AC5A264C9F23104960FBC4522559177178AA30A12D5EDFA94AD3311591030696B66DEFA0F5EE08280');
INSERT INTO "extractor_lessons" VALUES('4d578b964c59cc90',0,'{"page": ["text/html; charset=utf-8", "https://list.example/p/0"], "rows": [{"title": "Blue kettle", "price": 47.82, "sku": "KT-1040"}, {"title": "Stoneware teapot", "price": 23.5, "sku": "TP-2211"}]}',X'789C9592D16AC23014865F25CB7D9BA6B5A8100373B00DBC1953F03AB6C735189390A64A9FC737F1C996DAC9E6852BDE24E1FCE79CEF0FFCECA934856F2DA0CAEF1567DD8994D05F330C3A7A9BE350025172E6A557C09795B18CF46F467A6563CAB6EF02C7991607CE04AA1C6C679860FE6EF6C088E0E8B72836A6F1983F77572731721922D7157B21755848F942FAA2021D14CA59A350A1445DCFB083BA51BE0ED694BCD60AE1CACE6BF6076E4982F95C358076E083E39ED5B5D456E8EBA475B200CCCFA7D1389EA48C74DA6D47BD6B305FAC229A8C92AB4E941CC653CC97DE68380A07C883B0C60F7848B3384FEE7A587D44694AE9431E52CCD742E9C623EF443B80CF689CFC83FF8CC659923E84CF307F31D68243C74AD6BB01FE349EE677F1EB4594E7747283274DC82CE903B335C687F8BC3A0054829207702D32E144E7539E5C3EF6D3C2489F5972C9FC376F4FFCDC');
INSERT INTO "extractor_lessons" VALUES('b60c99afab8e19bf',0,'{"page": ["text/html; charset=utf-8", "https://array.example/p/0"], "rows": [{"title": "Blue kettle", "colours": ["Blue", "Cream", "Brown"]}]}',X'789C4550516EC2300CBD4AC83F7341DA9F6B694502FE7782D09AB55A1AA33401F53CBBC94E36B761DB8FE3F79EED6707379DB469BEB1E9D3E8099768BC0B1FB5E5B03D355629761D611A92677AEFE586507284A25CA49B4B1547C2E0EE84CEF491AFB5054B671919C191F927DD4572B2F4B63C8B84B036C1EF88D10D4107EEA8F199CD2727755375A7DC9E0EE225C749F19E307BD37A374DB56D0BADEBFA61ED43D0640187C86EFC434D94472808B2DE0BC5EC2A92D4FA18994DC77EB8739C8D6834DF5FAFD54B55213C4B10CABDB0FED70F003A6BEC');
INSERT INTO "extractor_lessons" VALUES('6d9d103d0ae1ea59',0,'{"page": ["text/html; charset=utf-8", "https://nested.example/p/0"], "rows": [{"title": "Blue kettle", "seller.name": "Ann Reed", "seller.code": "KT-1040", "offers": [{"colour": "Blue", "price": 10.5}, {"colour": "Cream", "price": 13.5}, {"colour": "Brown", "price": 16.5}]}]}',X'789C8D92514EC3300C86AF12FABEB9158C27CFD28A0448BC0117485B77AD48932A4D8B7A9EDD6427C36D57219098784922FFFE3F5B76F0A67079185B5655680CE1742AA3ED711FB1DD3CA59184581784A10E86E9AD722DC2F2465894CC15E392C59ED0EA8150ABCA73B98F20A267D7308226F51DD499EB434487E99A2484D9042BA2D1B5156042A9E9597D70906AA22684453DA8DCE8AEDB471D1BC35EDACBE860AD7A652E10322953D3CBFB2689EF62845AA06221ECCD6A7365C9BE139B11B16BB55D85DC19D70B6FAA893029C2FA99D049D3E753126F77F1250361C2FC857AF0AC9BEBACDBFFB252EF3EED75D6FD6F16F4B25058A6593A1764B68F9E59156CEA81FDA89C9CEA7CDAC5DB589C971499E2BC50983FC41752EBB72C');
INSERT INTO "extractor_lessons" VALUES('f846e131ddf5e202',0,'{"page": ["text/html; charset=utf-8", "https://lent.example/p/0"], "rows": [{"price": 147.82}]}',X'789C4D50C14EC3300CFD9590FBE6160DC1C1B5C40E80B4E3E003D2D65B2AD2A6CABC49FD9EFDC9BE0C671D8C8BE3F83DBF671B1FDAD8C834B2F1D207C21C4D70C3BEB23C2CDED7564BEC5A42E924306D7D1C11E61C6146EAD84E338B13E1E04E84CEF8C4BBCA82A58FD8338223732FBA3A1EC5D26B7E3284706D825F89DE75836A24E99A6CE34B5A87239B6F16B5555A49389A26B8C3A1B263EA1AB67439AF9E972F8F08E33F4C92EA65ACBC83E2EAAC296A239EB69B2FDDC66BDED2E6735116AB42FFBA136402DCC8F0370ACCA3ED62141DF42D319B964377E23499A8D15CCE4FC5B250911B0561BE0E5CAFFB0320047A03');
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
INSERT INTO "extractor_variants" VALUES('1f9cb941d404032c',1,0,'structure','{"fields": {"title": {"selector": "h1", "confidence": 0.87}, "price": {"selector": "p.price", "transform": ["toNumber"], "confidence": 0.99}, "sku": {"label": "SKU", "confidence": 0.99}}}','{"id": "dc3f56d3a3ef9e03", "family": "045b51595c086d22", "taught": {}, "barred": [], "written": false}');
INSERT INTO "extractor_variants" VALUES('0fb61da2d2bc1c2e',1,0,'examples','{"fields": {"title": {"selector": "h1"}, "price": {"selector": "p.trade", "transform": ["toNumber"]}, "sku": {"label": "SKU", "fallbacks": [{"selector": "td"}]}}}','{"id": "dee260cdf5ba2a72", "family": "597a57715c35db01", "taught": {"title": 1798692260.9473133, "price": 1798692260.9473133, "sku": 1798692260.9473133}, "barred": [], "written": false}');
INSERT INTO "extractor_variants" VALUES('a2b6d0ee3e19cb53',1,0,'examples','{"fields": {"title": {"selector": "h1"}, "price": {"selector": "p.price", "transform": ["toNumber"]}, "sku": {"label": "SKU"}}}','{"id": "fd6694469f2c60df", "family": "6b6257f82ba1ea39", "taught": {"title": 1798692261.0599213, "price": 1798692261.0599213, "sku": 1798692261.0599213}, "barred": [], "written": false}');
INSERT INTO "extractor_variants" VALUES('a2b6d0ee3e19cb53',2,0,'examples','{"fields": {"title": {"selector": "h2.pdp-name"}, "price": {"selector": "div.buy", "transform": ["toNumber"]}, "sku": {"label": "Item code", "fallbacks": [{"selector": "section.pdp dd"}]}}}','{"id": "190ce6c6bd4271c1", "family": "e0ddd5ebe6aee0ab", "taught": {"title": 1798692261.1545866, "price": 1798692261.1545866, "sku": 1798692261.1545866}, "barred": [], "written": false}');
INSERT INTO "extractor_variants" VALUES('a2b6d0ee3e19cb53',2,1,'examples','{"fields": {"title": {"selector": "h1"}, "price": {"selector": "p.price", "transform": ["toNumber"]}, "sku": {"label": "SKU"}}}','{"id": "fd6694469f2c60df", "family": "6b6257f82ba1ea39", "taught": {"title": 1798692261.0599213, "price": 1798692261.0599213, "sku": 1798692261.0599213}, "barred": [], "written": false}');
INSERT INTO "extractor_variants" VALUES('6979a7d50b3689a7',1,0,'examples','{"fields": {"title": {"selector": "h1"}, "price": {"selector": "p.price", "transform": ["toNumber"]}, "sku": {"label": "SKU"}}}','{"id": "09fb34b335ac4c55", "family": "5477214e1e032c8c", "taught": {"title": 1798692261.2459264, "price": 1798692261.2459264, "sku": 1798692261.2459264}, "barred": [], "written": false}');
INSERT INTO "extractor_variants" VALUES('6979a7d50b3689a7',2,0,'examples','{"fields": {"title": {"selector": "h1"}, "price": {"selector": "p.price", "transform": ["toNumber"]}, "sku": {"label": "SKU"}}}','{"id": "09fb34b335ac4c55", "family": "5477214e1e032c8c", "taught": {"title": 1798692261.2459264, "price": 1798692261.2459264, "sku": 1798692261.2459264}, "barred": [], "written": false}');
INSERT INTO "extractor_variants" VALUES('6979a7d50b3689a7',2,1,'memory','{"fields": {"title": {"selector": "h2.pdp-name"}, "price": {"selector": "div.buy", "transform": ["toNumber"]}, "sku": {"label": "Item code", "fallbacks": [{"selector": "section.pdp dd"}]}}}','{"id": "e9a6ebd31ecfc157", "family": "5477214e1e032c8c", "taught": {"title": 1798692261.2459264, "price": 1798692261.2459264, "sku": 1798692261.2459264}, "barred": [], "written": false}');
INSERT INTO "extractor_variants" VALUES('5b7cf4c9664eca02',1,0,'structure','{"fields": {"title": {"selector": "h3", "confidence": 0.99}, "price": {"selector": "span.price", "transform": ["toNumber"], "confidence": 0.99}, "sku": {"selector": "span.sku", "confidence": 0.97}}, "root": "ul.results > li.card"}','{"id": "7fa77e56d2f6c5ce", "family": "6e55bb31341949be", "taught": {}, "barred": [], "written": false}');
INSERT INTO "extractor_variants" VALUES('4d578b964c59cc90',1,0,'examples','{"fields": {"title": {"selector": "h3"}, "price": {"selector": "span.price", "transform": ["toNumber"]}, "sku": {"selector": "span.sku"}}, "root": "ul.results > li.card"}','{"id": "b45724f16c563df3", "family": "12d598034c45236b", "taught": {"title": 1798692261.4928842, "price": 1798692261.4928842, "sku": 1798692261.4928842}, "barred": [], "written": false}');
INSERT INTO "extractor_variants" VALUES('b60c99afab8e19bf',1,0,'examples','{"fields": {"title": {"selector": "h1"}, "colours": {"label": "Colours", "fallbacks": [{"selector": "ul.colours", "split": "\n"}]}}}','{"id": "1009c10cd55b2d0b", "family": "5e0a288f7d8d51df", "taught": {"title": 1798692261.570173, "colours": 1798692261.570173}, "barred": [], "written": false}');
INSERT INTO "extractor_variants" VALUES('6d9d103d0ae1ea59',1,0,'examples','{"fields": {"title": {"selector": "h1"}, "seller.name": {"selector": "div.seller > b"}, "seller.code": {"selector": "div.seller > i"}, "offers": {"selector": "ul.offers > li", "fields": {"colour": {"selector": "span.colour"}, "price": {"selector": "span.cost", "transform": ["toNumber"]}}}}}','{"id": "2599ade82cf08780", "family": "cbde94c9b2048d0a", "taught": {"title": 1798692261.6488621, "seller.name": 1798692261.6488621, "seller.code": 1798692261.6488621, "offers": 1798692261.6488621}, "barred": [], "written": false}');
INSERT INTO "extractor_variants" VALUES('by-hand',1,0,'manual','{"fields": {"title": {"selector": "h1"}, "price": {"selector": ".trade"}, "sku": {"label": "SKU"}}, "root": "article"}','{"id": "06d1f980dbac6965", "family": "e4609547c9ffab80", "taught": {"title": 1798692261.7328224, "price": 1798692261.7328224, "sku": 1798692261.7328224}, "barred": [], "written": true}');
INSERT INTO "extractor_variants" VALUES('f846e131ddf5e202',1,0,'examples','{"fields": {"price": {"selector": "p.trade", "transform": ["toNumber"]}}}','{"id": "aaa67bde70de4a07", "family": "c8ddb6bc9d9e58a8", "taught": {"price": 1798692261.819235}, "barred": [], "written": false}');
INSERT INTO "extractor_variants" VALUES('332defa74c808280',1,0,'examples','{"fields": {"price": {"selector": "p.trade", "transform": ["toNumber"]}, "title": {"selector": "h1", "confidence": 0.87}, "sku": {"label": "SKU", "fallbacks": [{"selector": "td"}], "confidence": 0.99}}}','{"id": "29c938af45b004c4", "family": "8d022b490f02255b", "taught": {"price": 1798692261.819235}, "barred": [], "written": false}');
CREATE TABLE extractor_versions (
	extractor_id TEXT NOT NULL, 
	version INTEGER NOT NULL, 
	reason TEXT NOT NULL, 
	created_at DOUBLE NOT NULL, 
	PRIMARY KEY (extractor_id, version), 
	FOREIGN KEY(extractor_id) REFERENCES extractors (id) ON DELETE CASCADE
);
INSERT INTO "extractor_versions" VALUES('1f9cb941d404032c',1,'compiled',1.79869226082543587685e+09);
INSERT INTO "extractor_versions" VALUES('0fb61da2d2bc1c2e',1,'taught',1.79869226095285058022e+09);
INSERT INTO "extractor_versions" VALUES('a2b6d0ee3e19cb53',1,'taught',1.79869226106632590294e+09);
INSERT INTO "extractor_versions" VALUES('a2b6d0ee3e19cb53',2,'taught',1.79869226116090464592e+09);
INSERT INTO "extractor_versions" VALUES('6979a7d50b3689a7',1,'taught',1.79869226124887776375e+09);
INSERT INTO "extractor_versions" VALUES('6979a7d50b3689a7',2,'healed',1.79869226133787178993e+09);
INSERT INTO "extractor_versions" VALUES('5b7cf4c9664eca02',1,'compiled',1.79869226142146921158e+09);
INSERT INTO "extractor_versions" VALUES('4d578b964c59cc90',1,'taught',1.79869226149663448334e+09);
INSERT INTO "extractor_versions" VALUES('b60c99afab8e19bf',1,'taught',1.79869226157199287415e+09);
INSERT INTO "extractor_versions" VALUES('6d9d103d0ae1ea59',1,'taught',1.79869226165684103966e+09);
INSERT INTO "extractor_versions" VALUES('by-hand',1,'written',1.79869226173405122757e+09);
INSERT INTO "extractor_versions" VALUES('f846e131ddf5e202',1,'taught',1.79869226182058262825e+09);
INSERT INTO "extractor_versions" VALUES('332defa74c808280',1,'compiled',1.79869226188832187653e+09);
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
INSERT INTO "extractors" VALUES('1f9cb941d404032c','local','guessed.example','781b22641b8e5f42e426fa4a40696dfe','{"type": "object", "properties": {"title": {"type": "string"}, "price": {"type": "number"}, "sku": {"type": "string"}}}',1,4,0.0,1.79869226082543587685e+09,'{"variants": {"dc3f56d3a3ef9e03": {"traits": {"title": {"places": [539374057], "paths": [1626115789], "labels": [3404089523], "shapes": ["words"], "masks": [""], "flaws": [], "seen": 4, "missing": 0, "filled": 1.0, "tag": "h1", "names": ["product"], "formal": false, "echoed": false, "around": {"-2 1909853392": 4, "-1 3052675811": 4, "2 130897217": 4, "3 71385263": 4, "1 2376100435": 1, "1 3592558533": 1, "1 1010565819": 1, "1 1034055170": 1}, "rivals": [4819431, 2892647586]}, "price": {"places": [2538132037], "paths": [526637594], "labels": [3006178682, 3699353498, 1914982888, 833252430], "shapes": ["money"], "masks": [""], "flaws": [], "seen": 4, "missing": 0, "filled": 1.0, "tag": "p", "names": ["price", "product"], "formal": false, "echoed": false, "around": {"-3 1909853392": 4, "-2 3052675811": 4, "1 130897217": 4, "2 71385263": 4, "3 261109956": 4, "-1 900868781": 1, "-1 3410025703": 1, "-1 4105756223": 1, "-1 698070966": 1}, "rivals": []}, "sku": {"places": [242164724], "paths": [1284137647], "labels": [0], "shapes": ["code"], "masks": ["A-9999"], "flaws": [], "seen": 4, "missing": 0, "filled": 1.0, "tag": "td", "names": [], "formal": true, "echoed": false, "around": {"-3 130897217": 4, "-2 71385263": 4, "-1 261109956": 4, "1 3460260405": 4}, "rivals": []}}, "templates": ["/p/*"], "gaps": [], "samples": [{"url": "https://guessed.example/p/0", "rows": [{"title": "Blue kettle", "price": 47.82, "sku": "KT-1040"}]}, {"url": "https://guessed.example/p/1", "rows": [{"title": "Stoneware teapot", "price": 23.5, "sku": "TP-2211"}]}, {"url": "https://guessed.example/p/2", "rows": [{"title": "Walnut tray", "price": 31, "sku": "TR-7302"}]}, {"url": "https://guessed.example/p/3", "rows": [{"title": "Copper whisk", "price": 9.95, "sku": "WK-5518"}]}], "home": null, "other_lists": [], "studied": 4, "uses": 4, "lent": ""}}, "heals": {}}');
INSERT INTO "extractors" VALUES('0fb61da2d2bc1c2e','local','taught.example','781b22641b8e5f42e426fa4a40696dfe','{"type": "object", "properties": {"title": {"type": "string"}, "price": {"type": "number"}, "sku": {"type": "string"}}}',1,4,1.79869226095285058022e+09,1.79869226095285058022e+09,'{"variants": {"dee260cdf5ba2a72": {"traits": {"title": {"places": [902485834], "paths": [653874171], "labels": [3404089523], "shapes": ["words"], "masks": [""], "flaws": [], "seen": 4, "missing": 0, "filled": 1.0, "tag": "h1", "names": [], "formal": false, "echoed": false, "around": {"-2 1909853392": 4, "-1 3052675811": 4, "3 261109956": 4, "1 2376100435": 1, "2 805493271": 1, "1 3592558533": 1, "2 1803593601": 1, "1 1010565819": 1, "2 2174661375": 1, "1 1034055170": 1, "2 585119474": 1}, "rivals": [4819431, 2892647586]}, "price": {"places": [397773741], "paths": [2356092298], "labels": [2376100435, 3592558533, 1010565819, 1034055170], "shapes": ["money"], "masks": [""], "flaws": [], "seen": 4, "missing": 0, "filled": 1.0, "tag": "p", "names": ["trade"], "formal": false, "echoed": false, "around": {"-3 3052675811": 4, "1 261109956": 4, "3 3460260405": 4, "-2 900868781": 1, "-1 2376100435": 1, "2 1278269964": 1, "-2 3410025703": 1, "-1 3592558533": 1, "2 1568066414": 1, "-2 4105756223": 1, "-1 1010565819": 1, "2 2796589211": 1, "-2 698070966": 1, "-1 1034055170": 1, "2 3838555443": 1}, "rivals": []}, "sku": {"places": [2895918708], "paths": [2054750869], "labels": [0], "shapes": ["code"], "masks": ["A-9999"], "flaws": [], "seen": 4, "missing": 0, "filled": 1.0, "tag": "td", "names": [], "formal": true, "echoed": false, "around": {"-1 261109956": 4, "1 3460260405": 4, "-3 2376100435": 1, "-2 805493271": 1, "-3 3592558533": 1, "-2 1803593601": 1, "-3 1010565819": 1, "-2 2174661375": 1, "-3 1034055170": 1, "-2 585119474": 1}, "rivals": []}}, "templates": ["/p/*"], "gaps": [], "samples": [{"url": "https://taught.example/p/0", "rows": [{"title": "Blue kettle", "price": 147.82, "sku": "KT-1040"}]}, {"url": "https://taught.example/p/1", "rows": [{"title": "Stoneware teapot", "price": 123.5, "sku": "TP-2211"}]}, {"url": "https://taught.example/p/2", "rows": [{"title": "Walnut tray", "price": 131, "sku": "TR-7302"}]}, {"url": "https://taught.example/p/3", "rows": [{"title": "Copper whisk", "price": 19.95, "sku": "WK-5518"}]}], "home": null, "other_lists": [], "studied": 4, "uses": 4, "lent": ""}}, "heals": {}}');
INSERT INTO "extractors" VALUES('a2b6d0ee3e19cb53','local','twice.example','781b22641b8e5f42e426fa4a40696dfe','{"type": "object", "properties": {"title": {"type": "string"}, "price": {"type": "number"}, "sku": {"type": "string"}}}',2,8,1.79869226116090464592e+09,1.79869226116090464592e+09,'{"variants": {"190ce6c6bd4271c1": {"traits": {"title": {"places": [190869089], "paths": [1177153126], "labels": [3404089523], "shapes": ["words"], "masks": [""], "flaws": [], "seen": 4, "missing": 0, "filled": 1.0, "tag": "h2", "names": ["pdp-name", "pdp"], "formal": false, "echoed": false, "around": {"-2 1909853392": 4, "-1 3052675811": 4, "2 3299279741": 4, "1 3592558533": 1, "3 1568066414": 1, "1 2376100435": 1, "3 1278269964": 1, "1 1010565819": 1, "3 2796589211": 1, "1 1034055170": 1, "3 3838555443": 1}, "rivals": [4819431, 2892647586]}, "price": {"places": [724129402], "paths": [1006108184], "labels": [3699353498, 3006178682, 1914982888, 833252430], "shapes": ["money"], "masks": [""], "flaws": [], "seen": 4, "missing": 0, "filled": 1.0, "tag": "b", "names": ["buy", "pdp"], "formal": false, "echoed": false, "around": {"-3 1909853392": 4, "-2 3052675811": 4, "1 3299279741": 4, "3 130897217": 4, "-1 3410025703": 1, "2 1568066414": 1, "-1 900868781": 1, "2 1278269964": 1, "-1 4105756223": 1, "2 2796589211": 1, "-1 698070966": 1, "2 3838555443": 1}, "rivals": []}, "sku": {"places": [217593790], "paths": [878282362], "labels": [0], "shapes": ["code"], "masks": ["A-9999"], "flaws": [], "seen": 4, "missing": 0, "filled": 1.0, "tag": "dd", "names": ["pdp"], "formal": true, "echoed": false, "around": {"-1 3299279741": 4, "1 130897217": 4, "2 71385263": 4, "3 3460260405": 4, "-3 3410025703": 1, "-2 3592558533": 1, "-3 900868781": 1, "-2 2376100435": 1, "-3 4105756223": 1, "-2 1010565819": 1, "-3 698070966": 1, "-2 1034055170": 1}, "rivals": []}}, "templates": ["/p/*"], "gaps": [], "samples": [{"url": "https://twice.example/p/1", "rows": [{"title": "Stoneware teapot", "price": 23.5, "sku": "TP-2211"}]}, {"url": "https://twice.example/p/0", "rows": [{"title": "Blue kettle", "price": 47.82, "sku": "KT-1040"}]}, {"url": "https://twice.example/p/2", "rows": [{"title": "Walnut tray", "price": 31, "sku": "TR-7302"}]}, {"url": "https://twice.example/p/3", "rows": [{"title": "Copper whisk", "price": 9.95, "sku": "WK-5518"}]}], "home": null, "other_lists": [], "studied": 4, "uses": 4, "lent": ""}, "fd6694469f2c60df": {"traits": {"title": {"places": [539374057], "paths": [1626115789], "labels": [3404089523], "shapes": ["words"], "masks": [""], "flaws": [], "seen": 4, "missing": 0, "filled": 1.0, "tag": "h1", "names": ["product"], "formal": false, "echoed": false, "around": {"-2 1909853392": 4, "-1 3052675811": 4, "2 130897217": 4, "3 71385263": 4, "1 2376100435": 1, "1 3592558533": 1, "1 1010565819": 1, "1 1034055170": 1}, "rivals": [4819431, 2892647586]}, "price": {"places": [2538132037], "paths": [526637594], "labels": [3006178682, 3699353498, 1914982888, 833252430], "shapes": ["money"], "masks": [""], "flaws": [], "seen": 4, "missing": 0, "filled": 1.0, "tag": "p", "names": ["price", "product"], "formal": false, "echoed": false, "around": {"-3 1909853392": 4, "-2 3052675811": 4, "1 130897217": 4, "2 71385263": 4, "3 261109956": 4, "-1 900868781": 1, "-1 3410025703": 1, "-1 4105756223": 1, "-1 698070966": 1}, "rivals": []}, "sku": {"places": [242164724], "paths": [1284137647], "labels": [0], "shapes": ["code"], "masks": ["A-9999"], "flaws": [], "seen": 4, "missing": 0, "filled": 1.0, "tag": "td", "names": [], "formal": true, "echoed": false, "around": {"-3 130897217": 4, "-2 71385263": 4, "-1 261109956": 4, "1 3460260405": 4}, "rivals": []}}, "templates": ["/p/*"], "gaps": [], "samples": [{"url": "https://twice.example/p/0", "rows": [{"title": "Blue kettle", "price": 47.82, "sku": "KT-1040"}]}, {"url": "https://twice.example/p/1", "rows": [{"title": "Stoneware teapot", "price": 23.5, "sku": "TP-2211"}]}, {"url": "https://twice.example/p/2", "rows": [{"title": "Walnut tray", "price": 31, "sku": "TR-7302"}]}, {"url": "https://twice.example/p/3", "rows": [{"title": "Copper whisk", "price": 9.95, "sku": "WK-5518"}]}], "home": null, "other_lists": [], "studied": 4, "uses": 4, "lent": ""}}, "heals": {}}');
INSERT INTO "extractors" VALUES('6979a7d50b3689a7','local','healed.example','781b22641b8e5f42e426fa4a40696dfe','{"type": "object", "properties": {"title": {"type": "string"}, "price": {"type": "number"}, "sku": {"type": "string"}}}',2,8,1.79869226124887776375e+09,1.79869226133787178993e+09,'{"variants": {"09fb34b335ac4c55": {"traits": {"title": {"places": [539374057], "paths": [1626115789], "labels": [3404089523], "shapes": ["words"], "masks": [""], "flaws": [], "seen": 4, "missing": 0, "filled": 1.0, "tag": "h1", "names": ["product"], "formal": false, "echoed": false, "around": {"-2 1909853392": 4, "-1 3052675811": 4, "2 130897217": 4, "3 71385263": 4, "1 2376100435": 1, "1 3592558533": 1, "1 1010565819": 1, "1 1034055170": 1}, "rivals": [4819431, 2892647586]}, "price": {"places": [2538132037], "paths": [526637594], "labels": [3006178682, 3699353498, 1914982888, 833252430], "shapes": ["money"], "masks": [""], "flaws": [], "seen": 4, "missing": 0, "filled": 1.0, "tag": "p", "names": ["price", "product"], "formal": false, "echoed": false, "around": {"-3 1909853392": 4, "-2 3052675811": 4, "1 130897217": 4, "2 71385263": 4, "3 261109956": 4, "-1 900868781": 1, "-1 3410025703": 1, "-1 4105756223": 1, "-1 698070966": 1}, "rivals": []}, "sku": {"places": [242164724], "paths": [1284137647], "labels": [0], "shapes": ["code"], "masks": ["A-9999"], "flaws": [], "seen": 4, "missing": 0, "filled": 1.0, "tag": "td", "names": [], "formal": true, "echoed": false, "around": {"-3 130897217": 4, "-2 71385263": 4, "-1 261109956": 4, "1 3460260405": 4}, "rivals": []}}, "templates": ["/p/*"], "gaps": [], "samples": [{"url": "https://healed.example/p/0", "rows": [{"title": "Blue kettle", "price": 47.82, "sku": "KT-1040"}]}, {"url": "https://healed.example/p/1", "rows": [{"title": "Stoneware teapot", "price": 23.5, "sku": "TP-2211"}]}, {"url": "https://healed.example/p/2", "rows": [{"title": "Walnut tray", "price": 31, "sku": "TR-7302"}]}, {"url": "https://healed.example/p/3", "rows": [{"title": "Copper whisk", "price": 9.95, "sku": "WK-5518"}]}], "home": null, "other_lists": [], "studied": 4, "uses": 4, "lent": ""}, "e9a6ebd31ecfc157": {"traits": {"title": {"places": [190869089], "paths": [1177153126], "labels": [3404089523], "shapes": ["words"], "masks": [""], "flaws": [], "seen": 8, "missing": 0, "filled": 1.0, "tag": "h2", "names": ["pdp-name", "pdp"], "formal": false, "echoed": false, "around": {"-2 1909853392": 8, "-1 3052675811": 8, "2 130897217": 4, "3 71385263": 4, "2 3299279741": 4, "1 2376100435": 2, "1 3592558533": 2, "1 1010565819": 2, "1 1034055170": 2, "3 1278269964": 1, "3 1568066414": 1, "3 2796589211": 1, "3 3838555443": 1}, "rivals": [4819431, 2892647586]}, "price": {"places": [724129402], "paths": [1006108184], "labels": [3006178682, 3699353498, 1914982888, 833252430], "shapes": ["money"], "masks": [""], "flaws": [], "seen": 8, "missing": 0, "filled": 1.0, "tag": "b", "names": ["buy", "pdp"], "formal": false, "echoed": false, "around": {"-3 1909853392": 8, "-2 3052675811": 8, "1 130897217": 4, "2 71385263": 4, "3 261109956": 4, "1 3299279741": 4, "3 130897217": 4, "-1 900868781": 2, "-1 3410025703": 2, "-1 4105756223": 2, "-1 698070966": 2, "2 1278269964": 1, "2 1568066414": 1, "2 2796589211": 1, "2 3838555443": 1}, "rivals": []}, "sku": {"places": [217593790], "paths": [878282362], "labels": [0], "shapes": ["code"], "masks": ["A-9999"], "flaws": [], "seen": 8, "missing": 0, "filled": 1.0, "tag": "dd", "names": ["pdp"], "formal": true, "echoed": false, "around": {"-3 130897217": 4, "-2 71385263": 4, "-1 261109956": 4, "1 3460260405": 4, "-1 3299279741": 4, "1 130897217": 4, "2 71385263": 4, "3 3460260405": 4, "-3 900868781": 1, "-2 2376100435": 1, "-3 3410025703": 1, "-2 3592558533": 1, "-3 4105756223": 1, "-2 1010565819": 1, "-3 698070966": 1, "-2 1034055170": 1}, "rivals": []}}, "templates": ["/p/*"], "gaps": [], "samples": [{"url": "https://healed.example/p/0", "rows": [{"title": "Blue kettle", "price": 47.82, "sku": "KT-1040"}]}, {"url": "https://healed.example/p/1", "rows": [{"title": "Stoneware teapot", "price": 23.5, "sku": "TP-2211"}]}, {"url": "https://healed.example/p/2", "rows": [{"title": "Walnut tray", "price": 31, "sku": "TR-7302"}]}, {"url": "https://healed.example/p/3", "rows": [{"title": "Copper whisk", "price": 9.95, "sku": "WK-5518"}]}], "home": null, "other_lists": [], "studied": 4, "uses": 4, "lent": ""}}, "heals": {"5477214e1e032c8c": [1798692261.3374465]}}');
INSERT INTO "extractors" VALUES('5b7cf4c9664eca02','local','guessed-list.example','682bb5c58fe345271c68de0f8814949f','{"type": "array", "items": {"type": "object", "properties": {"title": {"type": "string"}, "price": {"type": "number"}, "sku": {"type": "string"}}}}',1,4,0.0,1.79869226142146921158e+09,'{"variants": {"7fa77e56d2f6c5ce": {"traits": {"title": {"places": [2510498314], "paths": [808189599], "labels": [0], "shapes": ["words"], "masks": [""], "flaws": [], "seen": 3, "missing": 0, "filled": 1.0, "tag": "a", "names": ["card"], "formal": false, "echoed": false, "around": {}, "rivals": []}, "price": {"places": [1987175107], "paths": [4174623527], "labels": [0], "shapes": ["money"], "masks": [""], "flaws": [], "seen": 3, "missing": 0, "filled": 1.0, "tag": "span", "names": ["price", "card", "results"], "formal": false, "echoed": false, "around": {}, "rivals": []}, "sku": {"places": [3537668359], "paths": [4261655865], "labels": [0], "shapes": ["code"], "masks": ["A-9999"], "flaws": [], "seen": 3, "missing": 0, "filled": 1.0, "tag": "span", "names": ["sku", "card", "results"], "formal": false, "echoed": false, "around": {}, "rivals": []}}, "templates": ["/p/*"], "gaps": [], "samples": [{"url": "https://guessed-list.example/p/0", "rows": [{"title": "Blue kettle", "price": 47.82, "sku": "KT-1040"}, {"title": "Stoneware teapot", "price": 23.5, "sku": "TP-2211"}, {"title": "Walnut tray", "price": 31, "sku": "TR-7302"}, {"title": "Copper whisk", "price": 9.95, "sku": "WK-5518"}]}, {"url": "https://guessed-list.example/p/1", "rows": [{"title": "Stoneware teapot", "price": 23.5, "sku": "TP-2211"}, {"title": "Walnut tray", "price": 31, "sku": "TR-7302"}, {"title": "Copper whisk", "price": 9.95, "sku": "WK-5518"}, {"title": "Linen apron", "price": 18.4, "sku": "AP-9034"}, {"title": "Glass carafe", "price": 26.75, "sku": "CF-3127"}]}, {"url": "https://guessed-list.example/p/2", "rows": [{"title": "Walnut tray", "price": 31, "sku": "TR-7302"}, {"title": "Copper whisk", "price": 9.95, "sku": "WK-5518"}, {"title": "Linen apron", "price": 18.4, "sku": "AP-9034"}, {"title": "Glass carafe", "price": 26.75, "sku": "CF-3127"}]}, {"url": "https://guessed-list.example/p/3", "rows": [{"title": "Copper whisk", "price": 9.95, "sku": "WK-5518"}, {"title": "Linen apron", "price": 18.4, "sku": "AP-9034"}, {"title": "Glass carafe", "price": 26.75, "sku": "CF-3127"}, {"title": "Iron skillet", "price": 54.1, "sku": "SK-6645"}, {"title": "Blue kettle", "price": 47.82, "sku": "KT-1040"}]}], "home": "ul.results", "other_lists": ["nav > a"], "studied": 3, "uses": 4, "lent": ""}}, "heals": {}}');
INSERT INTO "extractors" VALUES('4d578b964c59cc90','local','list.example','682bb5c58fe345271c68de0f8814949f','{"type": "array", "items": {"type": "object", "properties": {"title": {"type": "string"}, "price": {"type": "number"}, "sku": {"type": "string"}}}}',1,4,1.79869226149663448334e+09,1.79869226149663448334e+09,'{"variants": {"b45724f16c563df3": {"traits": {"title": {"places": [2510498314], "paths": [808189599], "labels": [0], "shapes": ["words"], "masks": [""], "flaws": [], "seen": 3, "missing": 0, "filled": 1.0, "tag": "a", "names": ["card"], "formal": false, "echoed": false, "around": {}, "rivals": []}, "price": {"places": [1987175107], "paths": [4174623527], "labels": [0], "shapes": ["money"], "masks": [""], "flaws": [], "seen": 3, "missing": 0, "filled": 1.0, "tag": "span", "names": ["price", "card", "results"], "formal": false, "echoed": false, "around": {}, "rivals": []}, "sku": {"places": [3537668359], "paths": [4261655865], "labels": [0], "shapes": ["code"], "masks": ["A-9999"], "flaws": [], "seen": 3, "missing": 0, "filled": 1.0, "tag": "span", "names": ["sku", "card", "results"], "formal": false, "echoed": false, "around": {}, "rivals": []}}, "templates": ["/p/*"], "gaps": [], "samples": [{"url": "https://list.example/p/0", "rows": [{"title": "Blue kettle", "price": 47.82, "sku": "KT-1040"}, {"title": "Stoneware teapot", "price": 23.5, "sku": "TP-2211"}, {"title": "Walnut tray", "price": 31, "sku": "TR-7302"}, {"title": "Copper whisk", "price": 9.95, "sku": "WK-5518"}]}, {"url": "https://list.example/p/1", "rows": [{"title": "Stoneware teapot", "price": 23.5, "sku": "TP-2211"}, {"title": "Walnut tray", "price": 31, "sku": "TR-7302"}, {"title": "Copper whisk", "price": 9.95, "sku": "WK-5518"}, {"title": "Linen apron", "price": 18.4, "sku": "AP-9034"}, {"title": "Glass carafe", "price": 26.75, "sku": "CF-3127"}]}, {"url": "https://list.example/p/2", "rows": [{"title": "Walnut tray", "price": 31, "sku": "TR-7302"}, {"title": "Copper whisk", "price": 9.95, "sku": "WK-5518"}, {"title": "Linen apron", "price": 18.4, "sku": "AP-9034"}, {"title": "Glass carafe", "price": 26.75, "sku": "CF-3127"}]}, {"url": "https://list.example/p/3", "rows": [{"title": "Copper whisk", "price": 9.95, "sku": "WK-5518"}, {"title": "Linen apron", "price": 18.4, "sku": "AP-9034"}, {"title": "Glass carafe", "price": 26.75, "sku": "CF-3127"}, {"title": "Iron skillet", "price": 54.1, "sku": "SK-6645"}, {"title": "Blue kettle", "price": 47.82, "sku": "KT-1040"}]}], "home": "ul.results", "other_lists": ["nav > a"], "studied": 3, "uses": 4, "lent": ""}}, "heals": {}}');
INSERT INTO "extractors" VALUES('b60c99afab8e19bf','local','array.example','83b380ecb3ac82c756cb8d1f52a21c86','{"type": "object", "properties": {"title": {"type": "string"}, "colours": {"type": "array", "items": {"type": "string"}}}}',1,4,1.79869226157199287415e+09,1.79869226157199287415e+09,'{"variants": {"1009c10cd55b2d0b": {"traits": {"title": {"places": [3461848554], "paths": [2090122051], "labels": [3404089523], "shapes": ["words"], "masks": [""], "flaws": [], "seen": 3, "missing": 0, "filled": 1.0, "tag": "h1", "names": [], "formal": false, "echoed": false, "around": {"-2 1909853392": 3, "-1 3052675811": 3, "1 1730730201": 3, "2 2654390964": 1, "3 3632258143": 1, "2 3632258143": 1, "3 1830392916": 1, "2 1830392916": 1, "3 3180297205": 1}, "rivals": [4819431, 2892647586, 3284416046, 1730730201]}, "colours": {"places": [1233745602], "paths": [399327046], "labels": [0], "shapes": ["word"], "masks": [""], "flaws": [], "seen": 3, "missing": 0, "filled": 1.0, "tag": "li", "names": ["colours"], "formal": false, "echoed": false, "around": {"-3 3052675811": 3, "-1 1730730201": 3, "3 3460260405": 2, "-2 900868781": 1, "1 3632258143": 1, "2 1830392916": 1, "-2 3410025703": 1, "1 1830392916": 1, "2 3460260405": 1, "-2 4105756223": 1, "1 3180297205": 1, "2 2692387345": 1}, "rivals": []}}, "templates": ["/p/*"], "gaps": [], "samples": [{"url": "https://array.example/p/0", "rows": [{"title": "Blue kettle", "colours": ["Blue", "Cream", "Brown"]}]}, {"url": "https://array.example/p/1", "rows": [{"title": "Stoneware teapot", "colours": ["Cream", "Brown"]}]}, {"url": "https://array.example/p/2", "rows": [{"title": "Walnut tray", "colours": ["Brown", "Copper", "Sand"]}]}, {"url": "https://array.example/p/3", "rows": [{"title": "Copper whisk", "colours": ["Copper", "Sand"]}]}], "home": null, "other_lists": [], "studied": 3, "uses": 4, "lent": ""}}, "heals": {}}');
INSERT INTO "extractors" VALUES('6d9d103d0ae1ea59','local','nested.example','da3142d7d7f61cc20e0295cf0c620c37','{"type": "object", "properties": {"title": {"type": "string"}, "seller": {"type": "object", "properties": {"name": {"type": "string"}, "code": {"type": "string"}}}, "offers": {"type": "array", "items": {"type": "object", "properties": {"colour": {"type": "string"}, "price": {"type": "number"}}}}}}',1,4,1.79869226165684103966e+09,1.79869226165684103966e+09,'{"variants": {"2599ade82cf08780": {"traits": {"title": {"places": [2597005076], "paths": [2090122051], "labels": [3404089523], "shapes": ["words"], "masks": [""], "flaws": [], "seen": 4, "missing": 0, "filled": 1.0, "tag": "h1", "names": [], "formal": false, "echoed": false, "around": {"-2 1909853392": 4, "-1 3052675811": 4, "1 2359972517": 1, "2 1278269964": 1, "3 2654390964": 1, "1 1047612229": 1, "2 1568066414": 1, "3 3632258143": 1, "1 3073160196": 1, "2 2796589211": 1, "3 1830392916": 1, "1 4021585119": 1, "2 3838555443": 1, "3 3180297205": 1}, "rivals": [4819431, 2892647586]}, "seller.name": {"places": [2552375543], "paths": [1223486675], "labels": [3006178682, 3699353498, 1914982888, 833252430], "shapes": ["words"], "masks": [""], "flaws": [], "seen": 4, "missing": 0, "filled": 1.0, "tag": "b", "names": ["seller"], "formal": false, "echoed": false, "around": {"-3 1909853392": 4, "-2 3052675811": 4, "-1 900868781": 1, "1 1278269964": 1, "2 2654390964": 1, "3 2201469691": 1, "-1 3410025703": 1, "1 1568066414": 1, "2 3632258143": 1, "3 999007646": 1, "-1 4105756223": 1, "1 2796589211": 1, "2 1830392916": 1, "3 691931760": 1, "-1 698070966": 1, "1 3838555443": 1, "2 3180297205": 1, "3 2441243925": 1}, "rivals": [1199640677, 1278269964, 3976195627, 1568066414, 502560510, 2796589211, 1164723749, 3838555443]}, "seller.code": {"places": [2213589852], "paths": [3793451007], "labels": [3589185485, 1375657447, 2409363798, 3607349645], "shapes": ["code"], "masks": ["A-9999"], "flaws": [], "seen": 4, "missing": 0, "filled": 1.0, "tag": "i", "names": ["seller"], "formal": false, "echoed": false, "around": {"-3 3052675811": 4, "-2 900868781": 1, "-1 2359972517": 1, "1 2654390964": 1, "2 2201469691": 1, "3 3632258143": 1, "-2 3410025703": 1, "-1 1047612229": 1, "1 3632258143": 1, "2 999007646": 1, "3 1830392916": 1, "-2 4105756223": 1, "-1 3073160196": 1, "1 1830392916": 1, "2 691931760": 1, "3 3180297205": 1, "-2 698070966": 1, "-1 4021585119": 1, "1 3180297205": 1, "2 2441243925": 1, "3 2692387345": 1}, "rivals": []}, "offers": {"places": [3935004183], "paths": [3935004183], "labels": [0], "shapes": ["word"], "masks": [""], "flaws": [], "seen": 4, "missing": 0, "filled": 1.0, "tag": "", "names": [], "formal": false, "echoed": false, "around": {}, "rivals": []}}, "templates": ["/p/*"], "gaps": [], "samples": [{"url": "https://nested.example/p/0", "rows": [{"title": "Blue kettle", "seller.name": "Ann Reed", "seller.code": "KT-1040"}]}, {"url": "https://nested.example/p/1", "rows": [{"title": "Stoneware teapot", "seller.name": "Bo Lind", "seller.code": "TP-2211"}]}, {"url": "https://nested.example/p/2", "rows": [{"title": "Walnut tray", "seller.name": "Cy Marsh", "seller.code": "TR-7302"}]}, {"url": "https://nested.example/p/3", "rows": [{"title": "Copper whisk", "seller.name": "Di Frost", "seller.code": "WK-5518"}]}], "home": null, "other_lists": [], "studied": 4, "uses": 4, "lent": ""}}, "heals": {}}');
INSERT INTO "extractors" VALUES('by-hand','local','written.example','781b22641b8e5f42e426fa4a40696dfe','{"type": "object", "properties": {"title": {"type": "string"}, "price": {"type": "number"}, "sku": {"type": "string"}}}',1,5,1.79869226173405122757e+09,1.79869226173405122757e+09,'{"variants": {"06d1f980dbac6965": {"traits": {"title": {"places": [902485834], "paths": [653874171], "labels": [3404089523], "shapes": ["words"], "masks": [""], "flaws": [], "seen": 4, "missing": 0, "filled": 1.0, "tag": "h1", "names": [], "formal": false, "echoed": false, "around": {"-2 1909853392": 4, "-1 3052675811": 4, "3 261109956": 4, "1 2376100435": 1, "2 805493271": 1, "1 3592558533": 1, "2 1803593601": 1, "1 1010565819": 1, "2 2174661375": 1, "1 1034055170": 1, "2 585119474": 1}, "rivals": [4819431, 2892647586]}, "price": {"places": [1209447417], "paths": [2356092298], "labels": [2376100435, 3592558533, 1010565819, 1034055170], "shapes": ["money"], "masks": [""], "flaws": [], "seen": 4, "missing": 0, "filled": 1.0, "tag": "p", "names": ["trade"], "formal": false, "echoed": false, "around": {"-3 3052675811": 4, "1 261109956": 4, "3 3460260405": 4, "-2 900868781": 1, "-1 2376100435": 1, "2 1278269964": 1, "-2 3410025703": 1, "-1 3592558533": 1, "2 1568066414": 1, "-2 4105756223": 1, "-1 1010565819": 1, "2 2796589211": 1, "-2 698070966": 1, "-1 1034055170": 1, "2 3838555443": 1}, "rivals": []}, "sku": {"places": [2895918708], "paths": [2054750869], "labels": [0], "shapes": ["code"], "masks": ["A-9999"], "flaws": [], "seen": 4, "missing": 0, "filled": 1.0, "tag": "td", "names": [], "formal": true, "echoed": false, "around": {"-1 261109956": 4, "1 3460260405": 4, "-3 2376100435": 1, "-2 805493271": 1, "-3 3592558533": 1, "-2 1803593601": 1, "-3 1010565819": 1, "-2 2174661375": 1, "-3 1034055170": 1, "-2 585119474": 1}, "rivals": []}}, "templates": ["/p/*"], "gaps": [], "samples": [{"url": "https://written.example/p/0", "rows": [{"title": "Blue kettle", "price": 147.82, "sku": "KT-1040"}]}, {"url": "https://written.example/p/1", "rows": [{"title": "Stoneware teapot", "price": 123.5, "sku": "TP-2211"}]}, {"url": "https://written.example/p/2", "rows": [{"title": "Walnut tray", "price": 131, "sku": "TR-7302"}]}, {"url": "https://written.example/p/3", "rows": [{"title": "Copper whisk", "price": 19.95, "sku": "WK-5518"}]}], "home": null, "other_lists": [], "studied": 4, "uses": 4, "lent": ""}}, "heals": {}}');
INSERT INTO "extractors" VALUES('f846e131ddf5e202','local','lent.example','fbcb3a9b25e697a29ffe11bf49cd98e1','{"type": "object", "properties": {"price": {"type": "number"}}}',1,4,1.79869226182058262825e+09,1.79869226182058262825e+09,'{"variants": {"aaa67bde70de4a07": {"traits": {"price": {"places": [397773741], "paths": [2356092298], "labels": [2376100435, 3592558533, 1010565819, 1034055170], "shapes": ["money"], "masks": [""], "flaws": [], "seen": 4, "missing": 0, "filled": 1.0, "tag": "p", "names": ["trade"], "formal": false, "echoed": false, "around": {"-3 3052675811": 4, "1 261109956": 4, "3 3460260405": 4, "-2 900868781": 1, "-1 2376100435": 1, "2 1278269964": 1, "-2 3410025703": 1, "-1 3592558533": 1, "2 1568066414": 1, "-2 4105756223": 1, "-1 1010565819": 1, "2 2796589211": 1, "-2 698070966": 1, "-1 1034055170": 1, "2 3838555443": 1}, "rivals": []}}, "templates": ["/p/*"], "gaps": [], "samples": [{"url": "https://lent.example/p/0", "rows": [{"price": 147.82}]}, {"url": "https://lent.example/p/1", "rows": [{"price": 123.5}]}, {"url": "https://lent.example/p/2", "rows": [{"price": 131}]}, {"url": "https://lent.example/p/3", "rows": [{"price": 19.95}]}], "home": null, "other_lists": [], "studied": 4, "uses": 4, "lent": ""}}, "heals": {}}');
INSERT INTO "extractors" VALUES('332defa74c808280','local','lent.example','781b22641b8e5f42e426fa4a40696dfe','{"type": "object", "properties": {"title": {"type": "string"}, "price": {"type": "number"}, "sku": {"type": "string"}}}',1,2,0.0,1.79869226188832187653e+09,'{"variants": {"29c938af45b004c4": {"traits": {"price": {"places": [397773741], "paths": [2356092298], "labels": [2376100435, 3592558533, 1010565819, 1034055170], "shapes": ["money"], "masks": [""], "flaws": [], "seen": 6, "missing": 0, "filled": 1.0, "tag": "p", "names": ["trade"], "formal": false, "echoed": false, "around": {"-3 3052675811": 6, "1 261109956": 6, "3 3460260405": 6, "-2 900868781": 2, "-1 2376100435": 2, "2 1278269964": 2, "-2 3410025703": 2, "-1 3592558533": 2, "2 1568066414": 2, "-2 4105756223": 1, "-1 1010565819": 1, "2 2796589211": 1, "-2 698070966": 1, "-1 1034055170": 1, "2 3838555443": 1}, "rivals": []}, "title": {"places": [902485834], "paths": [653874171], "labels": [3404089523], "shapes": ["words"], "masks": [""], "flaws": [], "seen": 2, "missing": 0, "filled": 1.0, "tag": "h1", "names": [], "formal": false, "echoed": false, "around": {"-2 1909853392": 2, "-1 3052675811": 2, "3 261109956": 2, "1 2376100435": 1, "2 805493271": 1, "1 3592558533": 1, "2 1803593601": 1}, "rivals": [4819431, 2892647586]}, "sku": {"places": [2895918708], "paths": [2054750869], "labels": [0], "shapes": ["code"], "masks": ["A-9999"], "flaws": [], "seen": 2, "missing": 0, "filled": 1.0, "tag": "td", "names": [], "formal": true, "echoed": false, "around": {"-1 261109956": 2, "1 3460260405": 2, "-3 2376100435": 1, "-2 805493271": 1, "-3 3592558533": 1, "-2 1803593601": 1}, "rivals": []}}, "templates": ["/p/*"], "gaps": [], "samples": [{"url": "https://lent.example/p/2", "rows": [{"price": 131}]}, {"url": "https://lent.example/p/3", "rows": [{"price": 19.95}]}, {"url": "https://lent.example/p/0", "rows": [{"title": "Blue kettle", "price": 147.82, "sku": "KT-1040"}]}, {"url": "https://lent.example/p/1", "rows": [{"title": "Stoneware teapot", "price": 123.5, "sku": "TP-2211"}]}], "home": null, "other_lists": [], "studied": 3, "uses": 2, "lent": "3887539877"}}, "heals": {}}');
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
CREATE TABLE job_results (
	job_id TEXT NOT NULL, 
	number INTEGER NOT NULL, 
	failed BOOLEAN NOT NULL, 
	size INTEGER NOT NULL, 
	body BLOB NOT NULL, 
	PRIMARY KEY (job_id, number), 
	FOREIGN KEY(job_id) REFERENCES jobs (id) ON DELETE CASCADE
);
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
CREATE TABLE watch_readings (
	id INTEGER NOT NULL, 
	watch_id TEXT NOT NULL, 
	size INTEGER NOT NULL, 
	body JSON NOT NULL, 
	PRIMARY KEY (id), 
	FOREIGN KEY(watch_id) REFERENCES watches (id) ON DELETE CASCADE
);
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
