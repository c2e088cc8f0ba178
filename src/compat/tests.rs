//! The cases of fixtures/compat/. js-tests/compat/ runs them through the built module as well.

use serde_json::Value;

fn definition(options: &Value) -> String {
    let mut file = options.clone();
    file["name"] = "case".into();
    file.to_string()
}

#[test]
fn table_cases_get_their_known_answers() {
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/fixtures/compat");
    let mut checked = 0;
    let mut wrong = Vec::new();
    for file in std::fs::read_dir(folder).unwrap() {
        let cases: Vec<Value> =
            serde_json::from_slice(&std::fs::read(file.unwrap().path()).unwrap()).unwrap();
        for case in cases {
            let result =
                super::check(&definition(&case["deployed"]), &definition(&case["proposed"]));
            let result = serde_json::to_value(result.unwrap()).unwrap();
            let findings = result["findings"].as_array().unwrap().iter().map(|finding| {
                let parts = ["breaks", "code", "path"].map(|key| finding[key].as_str().unwrap());
                parts.join(" ").trim_end().to_owned()
            });
            if result["deployOrder"] != case["deployOrder"]
                || Value::from_iter(findings) != case["findings"]
            {
                wrong.push(format!("{}: {result}", case["name"]));
            }
            checked += 1;
        }
    }
    assert!(checked > 0 && wrong.is_empty(), "{}", wrong.join("\n"));
}
