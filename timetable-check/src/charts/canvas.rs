//! An SVG picture with time along it, and the axes that all charts share.

use sim_deterministic::units::{Tick, Ticks};

use crate::describe::{Calendar, DAY, MINUTE, time_of_day};
use sim_deterministic::escape::without_markup as escaped;

pub(crate) const STYLE: &str = include_str!("charts.css");

const WIDTH: f64 = 1080.0;
const LEFT: f64 = 190.0;
const RIGHT: f64 = WIDTH - 56.0;
const TOP: f64 = 62.0;
const BOTTOM: f64 = 42.0;
/// About how wide a letter is.
pub(super) const LETTER: f64 = 6.6;

/// A finished picture.
pub(crate) struct Figure {
    title: String,
    height: f64,
    body: String,
    /// Whether it shows blocking times.
    pub(crate) has_stairs: bool,
}

pub(super) struct Canvas {
    figure: Figure,
    window: [Tick; 2],
    /// The height of the plot, whose top is at 0.
    pub(super) height: f64,
    /// What is cut off at the ends of the window.
    marks: String,
    /// What lies over that.
    labels: String,
}

pub(super) fn shortened(text: &str, letters: usize) -> String {
    match text.char_indices().nth(letters) {
        Some(_) => text.chars().take(letters - 1).chain(['…']).collect(),
        None => text.to_owned(),
    }
}

impl Figure {
    /// As an element, with a style sheet of its own if it is to stand alone.
    pub(crate) fn svg(&self, stands_alone: bool) -> String {
        let Self { title, height, body, .. } = self;
        let (root, style) = match stands_alone {
            true => (
                format!(r#" xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{height}""#),
                format!("<style>{STYLE}</style>"),
            ),
            false => Default::default(),
        };
        format!(
            "<svg{root} class=\"chart\" viewBox=\"0 0 {WIDTH} {height}\" role=\"img\" aria-label=\"{}\">{style}\n\
             <rect class=\"paper\" width=\"{WIDTH}\" height=\"{height}\"/>\n\
             <g transform=\"translate(0 {TOP})\">\n{body}</g></svg>\n",
            escaped(title)
        )
    }
}

impl Canvas {
    /// `legend` gives the class and the words of each kind of mark.
    pub(super) fn new(
        (title, legend): (&str, &[(&str, &str)]),
        (window, calendar): ([Tick; 2], Calendar),
        height: f64,
    ) -> Self {
        let figure = Figure {
            title: title.to_owned(),
            height: height + TOP + BOTTOM,
            body: String::new(),
            has_stairs: false,
        };
        let mut canvas =
            Self { figure, window, height, marks: String::new(), labels: String::new() };
        canvas.text("title", [12.0, 22.0 - TOP], &shortened(title, 130));
        let mut x = LEFT;
        for (class, words) in legend {
            canvas.figure.body += &format!("<path class=\"{class}\" d=\"M{x:.0} -22h24\"/>\n");
            canvas.text("", [x + 30.0, -18.0], words);
            x += 50.0 + LETTER * words.len() as f64;
        }
        canvas.time_axis(calendar);
        canvas
    }

    fn time_axis(&mut self, calendar: Calendar) {
        const MINUTES: [i64; 14] =
            [1, 2, 5, 10, 15, 30, 60, 120, 180, 360, 720, 1440, 10_080, 43_200];
        let [from, to] = self.window;
        let mut steps = MINUTES.into_iter().map(|minutes| minutes * MINUTE.0);
        let step = steps.find(|step| to.since(from).0 / step <= 13).unwrap_or(DAY.0 * 60);
        let first = from.0 + (-from.0).rem_euclid(step);
        let others = std::mem::take(&mut self.labels);
        self.figure.body += "<g class=\"axis\">\n";
        for tick in (first..=to.0).step_by(step as usize).map(Tick) {
            let (x, height) = (self.x(tick), self.height);
            self.figure.body +=
                &format!("<path class=\"grid\" d=\"M{x:.1} 0V{}\"/>\n", height + 4.0);
            self.text("middle", [x, height + 18.0], &time_of_day(tick));
            if tick.0 == first || tick.0 % DAY.0 == 0 {
                self.text("middle faint", [x, height + 33.0], &calendar.day(tick));
            }
        }
        self.figure.body += &(std::mem::replace(&mut self.labels, others) + "</g>\n");
    }

    pub(super) fn x(&self, tick: Tick) -> f64 {
        let [from, to] = self.window;
        LEFT + (RIGHT - LEFT) * tick.since(from).0 as f64 / to.since(from).max(Ticks(1)).0 as f64
    }

    pub(super) fn overlaps(&self, [first, last]: [Tick; 2]) -> bool {
        first <= self.window[1] && last >= self.window[0]
    }

    fn text(&mut self, class: &str, [x, y]: [f64; 2], text: &str) {
        let text = escaped(text);
        self.labels +=
            &format!("<text class=\"{class}\" x=\"{x:.1}\" y=\"{y:.1}\">{text}</text>\n");
    }

    pub(super) fn rule(&mut self, y: f64) {
        self.figure.body +=
            &format!("<path class=\"grid\" d=\"M{} {y:.1}H{RIGHT}\"/>\n", LEFT - 4.0);
    }

    /// Words in the margins, to the left and the right of a level.
    pub(super) fn margins(&mut self, y: f64, [left, right]: [&str; 2], is_stressed: bool) {
        self.text(
            if is_stressed { "end stressed" } else { "end" },
            [LEFT - 9.0, y + 4.0],
            &shortened(left, 26),
        );
        if !right.is_empty() {
            self.text("faint", [RIGHT + 6.0, y + 4.0], right);
        }
    }

    /// Words beside a point, on whichever side has room.
    pub(super) fn label(&mut self, class: &str, (tick, y): (Tick, f64), text: &str) {
        let (x, text) = (self.x(tick).clamp(LEFT, RIGHT), shortened(text, 48));
        self.labels += &format!("<g data-at=\"{x:.1}\">");
        let (side, x) = match x + 10.0 + LETTER * text.chars().count() as f64 > RIGHT {
            true => ("end", x - 10.0),
            false => ("", x + 10.0),
        };
        self.text(&format!("label {side} {class}"), [x, y.clamp(12.0, self.height - 4.0)], &text);
        self.labels += "</g>";
    }

    fn path(&mut self, class: &str, data: &str, tip: &str) {
        self.marks += &format!(
            "<path class=\"{class}\" d=\"{data}\"><title>{}</title></path>\n",
            escaped(tip)
        );
    }

    /// A stroke of no length, which stays round when the picture is stretched.
    pub(super) fn dot(&mut self, class: &str, (tick, y): (Tick, f64), tip: &str) {
        self.path(&format!("dot {class}"), &format!("M{:.2} {y:.1}h0.001", self.x(tick)), tip);
    }

    /// Points that lie on the straight line between their neighbours are left out.
    pub(super) fn stroke(
        &mut self,
        class: &str,
        points: impl IntoIterator<Item = (Tick, f64)>,
        tip: &str,
    ) {
        let mut kept: Vec<[f64; 2]> = Vec::new();
        for (tick, y) in points {
            let x = self.x(tick);
            if let [.., [x0, y0], [x1, y1]] = kept[..]
                && x > x0
                && (y0 + (y - y0) * (x1 - x0) / (x - x0) - y1).abs() < 0.01
            {
                kept.pop();
            }
            kept.push([x, y]);
        }
        let points: Vec<String> = kept.iter().map(|[x, y]| format!("{x:.2} {y:.1}")).collect();
        self.path(class, &format!("M{}", points.join(" ")), tip);
    }

    /// Those of some rectangles that are in the window, as one shape. Each has its times and its levels.
    pub(super) fn boxes(
        &mut self,
        class: &str,
        boxes: impl IntoIterator<Item = ([Tick; 2], [f64; 2])>,
        tip: &str,
    ) {
        let shown =
            boxes.into_iter().filter(|it| self.overlaps(it.0)).map(|(times, [top, bottom])| {
                let [left, right] = times.map(|it| self.x(it).clamp(0.0, WIDTH));
                format!("M{left:.2} {top:.1}H{right:.2}V{bottom:.1}H{left:.2}z")
            });
        let data: String = shown.collect();
        if !data.is_empty() {
            self.path(class, &data, tip);
        }
    }

    pub(super) fn has_stairs(&mut self) {
        self.figure.has_stairs = true;
    }

    pub(super) fn bar(
        &mut self,
        class: &str,
        [from, to]: [Tick; 2],
        [y, height]: [f64; 2],
        tip: &str,
    ) {
        let (x, width, tip) = (self.x(from), (self.x(to) - self.x(from)).max(2.0), escaped(tip));
        self.marks += &format!(
            "<rect class=\"bar {class}\" x=\"{x:.1}\" y=\"{y:.1}\" width=\"{width:.1}\" height=\"{height:.1}\"><title>{tip}</title></rect>\n"
        );
    }

    pub(super) fn finish(mut self) -> Figure {
        // An inner picture cuts the marks off, with no need of an id that is unique in the page.
        let [from, to] = self.window;
        let (width, height) = (RIGHT - LEFT, self.height + 16.0);
        self.figure.body += &format!(
            "<svg class=\"plot\" data-from=\"{from}\" data-to=\"{to}\" preserveAspectRatio=\"none\" x=\"{LEFT}\" y=\"-8\" width=\"{width}\" height=\"{height}\" viewBox=\"{LEFT} -8 {width} {height}\">\n{}</svg>\n{}",
            self.marks, self.labels
        );
        self.figure
    }
}
