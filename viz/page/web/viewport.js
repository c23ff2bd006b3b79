// Pan and zoom, by moving the picture's viewBox.

const READABLE = 0.7; // the smallest scale at which a picture opens: 11 px text

class Viewport {
  constructor(frame) {
    this.frame = frame;
    this.dragged = false;
    frame.addEventListener("pointerdown", (event) => {
      this.held = event;
      this.dragged = false;
    });
    addEventListener("pointerup", () => (this.held = null));
    addEventListener("pointermove", (event) => {
      if (!this.held || !event.buttons) return;
      const [dx, dy] = [this.held.clientX - event.clientX, this.held.clientY - event.clientY];
      if (!this.dragged && Math.hypot(dx, dy) < 4) return; // still a click
      this.dragged = true;
      this.held = event;
      this.pan(dx, dy);
    });
    frame.addEventListener("wheel", (event) => {
      event.preventDefault();
      const [dx, dy] = this.offset(event.clientX, event.clientY);
      this.pan(dx, dy); // so that the point under the cursor stays there
      this.zoom(event.deltaY < 0 ? 1.15 : 1 / 1.15);
      this.pan(-dx, -dy);
    }, { passive: false });
  }

  show(svg) {
    svg.whole ??= { width: svg.viewBox.baseVal.width, height: svg.viewBox.baseVal.height };
    this.svg = svg;
    this.frame.replaceChildren(svg);
    this.fit(READABLE);
  }

  fit(least = 0) {
    const { width, height } = this.svg.whole;
    const scale = Math.min(this.frame.clientWidth / width, this.frame.clientHeight / height, 1.6);
    Object.assign(this, { x: width / 2, y: height / 2, scale: Math.max(scale, least, 0.01) });
    this.apply();
  }

  zoom(factor) {
    this.scale = Math.min(Math.max(this.scale * factor, 0.01), 8);
    this.apply();
  }

  pan(dx, dy) {
    this.x += dx / this.scale;
    this.y += dy / this.scale;
    this.apply();
  }

  // Centre an element, in each direction in which it is near the edge of a picture that overflows,
  // but never so far that empty space shows while a part of the picture is hidden.
  keepInView(element) {
    const box = element.getBoundingClientRect();
    const [dx, dy] = this.offset(box.x + box.width / 2, box.y + box.height / 2);
    const needed = (offset, size, room, whole, centre) => {
      const margin = whole * this.scale > room + 1 ? room / 6 : 0;
      if (Math.abs(offset) + size / 2 <= room / 2 - margin) return 0;
      const slack = Math.max(whole * this.scale - room, 0) / 2;
      const toMiddle = (whole / 2 - centre) * this.scale;
      return Math.min(Math.max(offset, toMiddle - slack), toMiddle + slack);
    };
    this.pan(
      needed(dx, box.width, this.frame.clientWidth, this.svg.whole.width, this.x),
      needed(dy, box.height, this.frame.clientHeight, this.svg.whole.height, this.y),
    );
  }

  offset(x, y) {
    const frame = this.frame.getBoundingClientRect();
    return [x - frame.x - frame.width / 2, y - frame.y - frame.height / 2];
  }

  apply() {
    const width = this.frame.clientWidth / this.scale;
    const height = this.frame.clientHeight / this.scale;
    this.svg.setAttribute("viewBox", [this.x - width / 2, this.y - height / 2, width, height].join(" "));
  }
}
