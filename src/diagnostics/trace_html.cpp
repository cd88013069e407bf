// Writes a trace as a page. The trace is all in the markup; the script only zooms and labels time.

#include <algorithm>
#include <ostream>
#include <string_view>

#include "diagnostics/trace.hpp"
#include "diagnostics/wording.hpp"

namespace solo::detail {
namespace {

constexpr std::string_view page_head = R"html(<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8">
<meta http-equiv="Content-Security-Policy"
      content="default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>solo timeline</title>
<style>
* { box-sizing: border-box; }
body { margin: 0; height: 100vh; display: flex; flex-direction: column;
       font: 12px/18px system-ui, sans-serif; color: #1f2933; background: #fff; }
header { display: flex; flex-wrap: wrap; gap: 4px 8px; align-items: center; padding: 8px 12px; }
h1 { font-size: 14px; margin: 0; }
header p { margin: 0 auto 0 0; color: #52606d; }
header span { padding: 0 6px; border-radius: 3px; }
main { flex: 1; overflow: auto; }
footer { height: 44px; padding: 4px 12px; overflow: auto; overflow-wrap: anywhere;
         border-top: 1px solid #cbd2d9; color: #52606d; }
section { display: flex; border-top: 1px solid #cbd2d9; }
section:first-child { position: sticky; top: 0; z-index: 2; background: #fff; }
h2 { flex: 0 0 150px; position: sticky; left: 0; z-index: 1; margin: 0; padding: 4px 12px;
     font-size: 12px; background: #f5f7fa; overflow-wrap: anywhere; }
.tracks { flex: 1; position: relative; margin: 4px 16px 4px 8px; }
.tracks > * { position: absolute; height: 18px; min-width: 2px; border-radius: 3px;
              overflow: hidden; white-space: nowrap; text-overflow: ellipsis; text-indent: 4px;
              box-shadow: inset -1px 0 #fff9; }
.tracks > :hover { outline: 1px solid #1f2933; }
.done { background: #9fdcb0; }
.failed { background: #f29b9b; }
.cancelled { background: #fbd38d; }
.unfinished { background: #a8cdf5; }
.child { opacity: 0.7; }
.child::before { content: "\21B3  "; }
.state { background: #e4dcf7; }
.queued { background: #bcc5ce; }
.tracks > .queued { height: 4px; border-radius: 0; }
.queued.cancelled { background: #e0a030; }
.queued.failed { background: #cf3030; }
.tracks > .mark { width: 8px; height: 8px; margin-left: -4px; border-radius: 4px; box-shadow: none; }
.cancel { background: #c77700; }
.error { background: #cf3030; }
.log { background: #2f7bd0; }
.close { background: #1f2933; }
header i { display: inline-block; width: 8px; height: 8px; margin-right: 4px; border-radius: 4px; }
#axis > * { border-left: 1px solid #9aa5b1; border-radius: 0; color: #52606d; outline: 0; }
#axis { height: 18px; overflow: hidden; }
</style></head><body>
<header><h1>solo timeline</h1><p>)html";

constexpr std::string_view page_legend = R"html(</p>
<span class="done">done</span><span class="failed">failed</span>
<span class="cancelled">cancelled</span><span class="unfinished">unfinished</span>
<span class="queued">queued</span><span class="state">state</span>
<div><i class="cancel"></i>cancel</div><div><i class="error"></i>error</div>
<div><i class="log"></i>log</div><div><i class="close"></i>close</div>
<button id="out" aria-label="Zoom out">&minus;</button><button id="in" aria-label="Zoom in">+</button>
</header>
<main><div id="rows">
)html";

constexpr std::string_view page_tail = R"html(</div></main>
<footer>Point at a bar for its details. Ctrl and the wheel zoom.</footer>
<script>
const [main, footer, rows, axis] =
    ['main', 'footer', '#rows', '#axis'].map(name => document.querySelector(name));
const from = Number(axis.dataset.from), span = Number(axis.dataset.span);
let zoom = 1;

function drawAxis() {
  const box = axis.getBoundingClientRect(), perPixel = span / box.width;
  const power = Math.max(1, 10 ** Math.floor(Math.log10(perPixel * 90)));
  const step = [1, 2, 5, 10].map(n => n * power).find(n => n >= perPixel * 90);
  const [size, unit] = [[1e9, 's'], [1e6, 'ms'], [1e3, '\u00b5s'], [1, 'ns']]
      .find(([size]) => size <= step * 10);
  const first = from + Math.max(0, -box.left) * perPixel;
  const last = Math.min(from + span, first + innerWidth * perPixel);
  axis.replaceChildren();
  for (let time = Math.ceil(first / step) * step; time <= last; time += step) {
    const tick = axis.appendChild(document.createElement('div'));
    tick.style.left = `${100 * (time - from) / span}%`;
    tick.textContent = `${time / size} ${unit}`;
  }
}

function zoomBy(factor, x) {
  const before = axis.getBoundingClientRect(), share = (x - before.left) / before.width;
  zoom = Math.min(10000, Math.max(1, zoom * factor));
  rows.style.width = `${100 * zoom}%`;
  const after = axis.getBoundingClientRect();
  main.scrollLeft += after.left + share * after.width - x;
  drawAxis();
}

document.querySelector('#in').onclick = () => zoomBy(2, innerWidth / 2);
document.querySelector('#out').onclick = () => zoomBy(0.5, innerWidth / 2);
main.addEventListener('wheel', event => {
  if (!event.ctrlKey) return;
  event.preventDefault();
  zoomBy(event.deltaY < 0 ? 1.25 : 0.8, event.clientX);
}, {passive: false});
main.onmouseover = ({target}) => {
  if (target.title) footer.textContent = target.title.replaceAll('\n', ' \u00b7 ');
};
main.onscroll = window.onresize = drawAxis;
drawAxis();
</script></body></html>
)html";

std::string html_text(std::string_view text) {
  std::string escaped;
  for (const char c : clipped_text(text, std::string::npos)) {
    const auto byte = static_cast<unsigned char>(c);
    if (byte < 0x20 || std::string_view("&<>\"'").find(c) != std::string_view::npos) {
      escaped += "&#" + std::to_string(byte) + ";";
    } else {
      escaped += c;
    }
  }
  return escaped;
}

std::string tooltip_of(const TraceEvent& event) {
  std::string text = event.title;
  if (!event.note.empty()) text += "\n" + event.note;
  if (!event.is_job()) return text + "\nat " + duration_text(event.end);
  if (event.queued) {
    text += "\nqueued for " + duration_text(event.start.value_or(event.end) - *event.queued);
  }
  text += event.start ? "\nran for " + duration_text(event.end - *event.start) + " from " +
                            duration_text(*event.start)
                      : "\nnot started";
  return text + "\nmade at " + place_text(event.made_at);
}

/// A job's name without the `Job(` and `)` that they all have.
std::string_view caption_of(const TraceEvent& event) {
  std::string_view caption = event.title;
  if (!event.is_job() || !caption.starts_with("Job(") || caption == "Job()") return caption;
  caption.remove_prefix(4);
  if (caption.ends_with(')')) caption.remove_suffix(1);
  return caption;
}

class HtmlRows {
 public:
  HtmlRows(std::ostream& out, const TraceLayout& trace)
      : out_(out), from_(trace.from), span_(std::max(trace.to - trace.from, Duration(1))) {}

  void add_axis() {
    out_ << R"(<section><h2></h2><div class="tracks" id="axis" data-from=")" << nanoseconds(from_)
         << R"(" data-span=")" << nanoseconds(span_) << "\"></div></section>\n";
  }

  void add(const TraceRow& row) {
    const std::size_t marks_top = row.states.empty() ? 0 : bar_pitch;
    const std::size_t waits_top = marks_top + (row.marks.empty() ? 0 : mark_pitch);
    const std::size_t runs_top =
        waits_top + std::min(row.wait_tracks, max_wait_tracks) * wait_pitch;
    const std::size_t height = runs_top + row.run_tracks * bar_pitch;
    out_ << "<section><h2>" << html_text(row.name) << R"(</h2><div class="tracks" style="height:)"
         << std::to_string(height) << "px\">\n";
    for (const TraceBar& bar : row.states) draw(bar, "", 0);
    for (const TraceEvent* mark : row.marks) draw({mark, mark->end, mark->end}, "mark ", marks_top);
    for (const TraceBar& bar : row.runs) draw(bar, "", runs_top + bar.track * bar_pitch);
    for (const TraceBar& bar : row.waits) {
      draw(bar, "queued ", waits_top + bar.track % max_wait_tracks * wait_pitch);
    }
    out_ << "</div></section>\n";
  }

 private:
  static constexpr std::size_t bar_pitch = 20;
  static constexpr std::size_t mark_pitch = 10;
  static constexpr std::size_t wait_pitch = 5;
  /// The lines of a longer queue are drawn over each other.
  static constexpr std::size_t max_wait_tracks = 8;

  static std::string nanoseconds(Duration time) {
    return std::to_string(std::chrono::nanoseconds(time).count());
  }
  std::string percent(Duration part) const {
    const double share = static_cast<double>(part.count()) / static_cast<double>(span_.count());
    return fixed_text(100 * share, 5) + "%";
  }

  /// With a `shape` it has no caption. The queue time of a job that started has no outcome.
  void draw(const TraceBar& bar, std::string_view shape, std::size_t top) {
    const TraceEvent& event = *bar.event;
    out_ << "<div class=\"" << shape << (shape.empty() || !event.start ? kind_name(event.kind) : "")
         << (event.parent != 0 ? " child" : "") << "\" style=\"top:" << std::to_string(top)
         << "px;left:" << percent(bar.from - from_);
    if (bar.to != bar.from || shape.empty()) out_ << ";width:" << percent(bar.to - bar.from);
    out_ << "\" title=\"" << html_text(tooltip_of(event)) << "\">"
         << (shape.empty() ? html_text(caption_of(event)) : "") << "</div>\n";
  }

  std::ostream& out_;
  Duration from_;
  Duration span_;
};

}  // namespace

void write_trace_html(std::ostream& out, const TraceLayout& trace) {
  out << page_head << duration_text(trace.to - trace.from);
  if (trace.dropped != 0) out << ", without " << std::to_string(trace.dropped) << " older events";
  out << page_legend;
  HtmlRows rows(out, trace);
  rows.add_axis();
  for (const TraceRow& row : trace.rows) rows.add(row);
  out << page_tail;
}

}  // namespace solo::detail
