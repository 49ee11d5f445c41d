//! Pixel art in cells of 16x16: four icons above the four frames of a coin.

use inkpass::{Color, Image};

const ICONS: [&str; 16] = [
    "................ .......yy....... ................ .....wwwwww.....",
    "..rrrr....rrrr.. .......yy....... ....cccccccc.... ...wwwwwwwwww...",
    ".rrrrrr..rrrrrr. ......yyyy...... ...cwwcccccbb... ..wwwwwwwwwwwg..",
    "rrwwrrrrrrrrrrrR ......ywyy...... ..cwwccccccbbb.. ..wwwwwwwwwwwg..",
    "rrwrrrrrrrrrrrrR .....yywyyy..... .ccwcccccccbbbb. .wwwkkwwwwkkwwg.",
    "rrrrrrrrrrrrrrrR yyyyyywyyyyyyyyo cccccccccccbbbbb .wwwkkwwwwkkwwg.",
    "rrrrrrrrrrrrrrrR .yyyyyyyyyyyyyo. bbbbbccccccBBBBB .wwwkkwwwwkkwwg.",
    "rrrrrrrrrrrrrrRR ..yyyykyykyyyo.. .bbbbcccccbBBBB. .wppwwwwwwwwppg.",
    ".rrrrrrrrrrrrRR. ...yyykyykyyo... ..bbbbccccbBBB.. .wwwwwwkkwwwwwg.",
    "..rrrrrrrrrrRR.. ....yyyyyyyo.... ...bbbccccBBB... .wwwwwwkkwwwwwg.",
    "...rrrrrrrrRR... ...yyyyyyyyyo... ....bbcccbBB.... .wwwwwwwwwwwwgg.",
    "....rrrrrrRR.... ...yyyyooyyyo... .....bbccBB..... .wwwwwwwwwwwwgg.",
    ".....rrrrRR..... ..yyyoo..ooyyo.. ......bcbB...... .wwwwwwwwwwwggg.",
    "......rrRR...... ..yoo......ooo.. .......bB....... .wwwgwwwwgwwggg.",
    ".......RR....... ..o..........o.. ................ .wwg.wwwg.wggg..",
    "................ ................ ................ .wg...wg...gg...",
];

fn color(letter: u8) -> [u8; 4] {
    let written = match letter {
        b'r' => "#f2504f",
        b'R' => "#b92d4a",
        b'y' => "#ffd23e",
        b'o' => "#e8912d",
        b'c' => "#6fe3e8",
        b'b' => "#35a7dc",
        b'B' => "#2a6fbf",
        b'w' => "#fffdf6",
        b'g' => "#c3c0e4",
        b'p' => "#ffa9c4",
        b'k' => "#2a1a4a",
        _ => "transparent",
    };
    written.parse::<Color>().expect("it is a colour").0
}

fn coin(frame: u32, x: f32, y: f32) -> u8 {
    let half_width = [7.0, 5.0, 1.6, 5.0][frame as usize];
    let lean = if frame == 3 { -1.0 } else { 1.0 };
    match (x / half_width).hypot(y / 7.0) {
        1.0.. => b'.',
        0.76.. if lean * x + y > 0.0 => b'o',
        0.76.. if lean * x + y < -7.0 => b'w',
        _ if x.abs() < 1.0 && y.abs() < 3.5 && frame != 2 => b'o',
        _ => b'y',
    }
}

pub fn build() -> Image {
    Image::from_fn(64, 32, |x, y| match ICONS.get(y as usize) {
        Some(row) => color(row.as_bytes()[(x + x / 16) as usize]),
        None => color(coin(x / 16, (x % 16) as f32 - 7.5, y as f32 - 23.5)),
    })
}
