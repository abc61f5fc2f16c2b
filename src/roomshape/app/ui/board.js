// An SVG that draws the shapes Python sends, pans and zooms, and reports gestures. It knows no geometry.
const DRAG_AFTER_PX = 3;
const ANSWER_WITHIN_MS = 250;

export default {
  props: { scene: Object, padding: Number, fixed: Boolean },
  data: () => ({ size: [1, 1], zoom: 1, pan: [0, 0], large: false }),
  template: `
    <div class="board" :class="{ large }">
      <svg v-if="scene" ref="svg" :viewBox="view.join(' ')" tabindex="-1" :class="{ fixed }"
          @pointerdown="press" @pointermove="move" @pointerup="release" @pointercancel="cancel"
          @dblclick="report('double', $event)" @wheel="wheel">
        <image v-if="scene.picture" :href="scene.picture" preserveAspectRatio="none" @load="$el.dataset.loaded = scene.picture"
            :x="scene.box[0]" :y="scene.box[1]" :width="scene.box[2]" :height="scene.box[3]" />
        <template v-for="(shape, i) in scene.shapes" :key="shape.at && shape.name || i">
          <path v-if="!shape.at" :d="shape.d" :class="shape.style" :data-shape="i" :data-handle="shape.name" />
          <g v-else :class="['mark', shape.style]" :data-shape="i" :data-handle="shape.name" :transform="placed(shape)">
            <template v-if="shape.handle && shape.text">
              <rect x="-15" y="-10" width="30" height="20" rx="10" /><text>{{ shape.text }}</text>
            </template>
            <text v-else-if="shape.number"><tspan class="count">{{ shape.number }}</tspan><tspan
                v-if="shape.text" dx="4">· {{ shape.text }}</tspan></text>
            <template v-else><circle class="reach" r="12" /><circle class="dot" r="5" /></template>
          </g>
        </template>
      </svg>
      <div v-if="scene && !fixed" class="zoom">
        <button class="enlarge" aria-label="Enlarge this view" :aria-pressed="large" @click="large = !large">
          <q-icon :name="large ? 'close_fullscreen' : 'open_in_full'" />
        </button>
        <button aria-label="Zoom in" @click="zoomBy(1.6)"><q-icon name="add" /></button>
        <button aria-label="Zoom out" @click="zoomBy(1 / 1.6)"><q-icon name="remove" /></button>
        <button v-if="zoom !== 1 || pan[0] || pan[1]" aria-label="Fit" @click="fit"><q-icon name="fit_screen" /></button>
      </div>
    </div>`,
  computed: {
    unit() {
      const room = this.size.map((side) => Math.max(side - 2 * this.padding, 1));
      return Math.max(this.scene.box[2] / room[0], this.scene.box[3] / room[1]) / this.zoom;
    },
    centre() {
      return [0, 1].map((i) => this.scene.box[i] + this.scene.box[i + 2] / 2 + this.pan[i]);
    },
    view() {
      const [width, height] = this.size.map((side) => side * this.unit);
      return [this.centre[0] - width / 2, this.centre[1] - height / 2, width, height];
    },
  },
  watch: { "scene.subject": "fit", scene: "reportLatest" },
  mounted() {
    this.observer = new ResizeObserver(() => (this.size = [this.$el.clientWidth || 1, this.$el.clientHeight || 1]));
    this.observer.observe(this.$el);
  },
  unmounted() {
    this.observer.disconnect();
  },
  methods: {
    placed({ at, shift = [0, 0], turn = 0 }) {
      return `translate(${at}) scale(${this.unit}) translate(${shift}) rotate(${turn})`;
    },
    fit() {
      [this.zoom, this.pan] = [1, [0, 0]];
    },
    pointOf({ clientX, clientY }) {
      const { x, y } = new DOMPoint(clientX, clientY).matrixTransform(this.$refs.svg.getScreenCTM().inverse());
      return [x, y];
    },
    zoomBy(factor, about = this.centre) {
      const zoom = Math.min(Math.max(this.zoom * factor, this.scene.picture ? 1 : 0.2), 30);
      this.pan = this.pan.map((pan, i) => pan + (about[i] - this.centre[i]) * (1 - this.zoom / zoom));
      this.zoom = zoom;
      if (this.scene.picture && zoom === 1) this.fit();
    },
    wheel(event) {
      if (this.fixed) return;
      event.preventDefault();
      this.zoomBy(Math.exp(-Math.sign(event.deltaY) * Math.min(Math.abs(event.deltaY) / 100, 0.25)), this.pointOf(event));
    },
    press(event) {
      if (this.fixed || event.button !== 0 || !event.isPrimary) return;
      const shape = this.scene.shapes[event.target.closest("[data-shape]")?.dataset.shape];
      const start = this.pointOf(event);
      // A dot is dragged by its centre, wherever on it the pointer came down.
      const grip = shape?.handle && shape.at && !shape.text ? [0, 1].map((i) => shape.at[i] - start[i]) : [0, 0];
      this.held = { handle: shape?.handle, start, grip, epoch: this.scene.epoch, event, moved: false };
      this.$refs.svg.setPointerCapture(event.pointerId);
    },
    move(event) {
      const held = this.held;
      if (!held || !event.isPrimary) return;
      held.moved ||= Math.hypot(event.clientX - held.event.clientX, event.clientY - held.event.clientY) > DRAG_AFTER_PX;
      if (!held.moved) return;
      if (held.handle) {
        held.latest = event;
        if (!held.timer) this.reportLatest();
      } else if (this.zoom !== 1 || !this.scene.picture) {
        const point = this.pointOf(event);
        this.pan = this.pan.map((pan, i) => pan + held.start[i] - point[i]);
      }
    },
    // The next position is sent when the last one has been drawn, so a slow server skips steps and does not lag.
    reportLatest() {
      const held = this.held;
      if (!held) return;
      clearTimeout(held.timer);
      held.timer = held.latest && setTimeout(this.reportLatest, ANSWER_WITHIN_MS);
      if (held.latest) this.report("drag", held.latest);
      held.latest = null;
    },
    release(event) {
      if (this.held && event.isPrimary) this.finish(this.held.moved ? this.held.handle && "drop" : "tap", event);
    },
    cancel(event) {
      if (this.held) this.finish("cancel", event);
    },
    finish(phase, event) {
      clearTimeout(this.held.timer);
      if (phase) this.report(phase, event);
      this.held = null;
    },
    report(phase, event) {
      const point = this.pointOf(event);
      const { handle = null, start = point, grip = [0, 0], epoch = this.scene.epoch } = this.held ?? {};
      const [from, to] = [start, point].map((p) => [p[0] + grip[0], p[1] + grip[1]]);
      this.$emit("gesture", { phase, handle, start: from, end: to, epoch, free: event.shiftKey || event.altKey });
    },
  },
};
