//! Styles as text.

use inkpass::style::KeyKind;

use crate::support::*;

#[test]
fn a_wrong_key_or_value_is_shown_with_the_valid_ones() {
    let set = |key: &str, value: &str| Style::default().set(key, value).unwrap_err();
    assert_says(set("line.widht", "2"), &["widht", "`width`", "`color`"]);
    assert_says(set("line.unit", "inches"), &["inches", "`scaled`", "`world`"]);
    assert_says(set("line.width", "-1"), &["line.width", "-1", "0 to 256"]);
    assert_says(set("line.width", "nan"), &["line.width", "finite"]);
    assert_says(set("line.color", "red"), &["red", "#rrggbb"]);
    assert_says(set("preset", "noir"), &["noir", "`manga`"]);
    assert_says(Style::from_toml("\n[rim]\nstrenght = 1").unwrap_err(), &["line 3", "strenght", "`strength`"]);
    assert_says(Style::from_toml("[[override]]\nlight.yaw = 3").unwrap_err(), &["light.yaw", "whole picture"]);
    let mut style = Style::default();
    style.rim.width = 7.0;
    assert_says(Scene::new().set_style(style).unwrap_err(), &["rim.width", "7"]);
}

#[test]
fn every_key_is_documented_settable_and_survives_saving() {
    for preset in Preset::ALL {
        let mut style = preset.style();
        for key in Style::keys().iter().filter(|key| key.name != "preset") {
            let value = match &key.kind {
                KeyKind::Switch => (style.get(&key.name).unwrap() == false).to_string(),
                KeyKind::Number { max, .. } => max.to_string(),
                KeyKind::Color => "#123456".into(),
                KeyKind::Choice(choices) => choices.last().unwrap().clone(),
                KeyKind::Path => "a b.png".into(),
                KeyKind::List(_) => "[{ threshold = 0.3 }, {}]".into(),
            };
            assert!(key.description.ends_with('.'), "{}", key.name);
            style.set(&key.name, &value).unwrap();
            assert_eq!(style.set_for(Some("A*"), None, &key.name, &value).is_ok(), key.overridable, "{}", key.name);
        }
        assert_eq!(Style::from_toml(&style.to_toml()).unwrap(), style);
    }
    assert_eq!(Preset::Manga.style().to_toml(), "preset = \"manga\"\n");
}

#[test]
fn keys_change_a_preset_without_losing_the_rest_of_it() {
    let mut wanted = Preset::Comic.style();
    (wanted.line.outer.enabled, wanted.line.color, wanted.shade.bands[1].threshold) = (false, None, 0.3);
    let mut style =
        Style::from_toml("\u{feff}preset = 'comic'\r\nline.outer.enabled = false\r\nline.color = 'auto'\r\n").unwrap();
    style.set("shade.bands.1.threshold", "0.3").unwrap();
    assert_eq!(style, wanted);
}
