// The exported GLB, with the three.js that NiceGUI ships. Unlike ui.scene, it draws only when something changes.
export default {
  props: { scene: Object },
  data: () => ({ problem: "" }),
  template: `<div class="model"><canvas ref="canvas" /><p v-if="problem">{{ problem }}</p></div>`,
  watch: { scene: "refresh" },
  async mounted() {
    const { THREE, GLTFLoader, OrbitControls } = (this.three = await import("nicegui-scene"));
    const canvas = this.$refs.canvas;
    const context = canvas?.getContext("webgl2", { antialias: true });
    if (!context) return (this.problem = "The 3D view needs WebGL, which this browser has turned off.");
    this.renderer = new THREE.WebGLRenderer({ canvas, context, alpha: true });
    this.renderer.setPixelRatio(devicePixelRatio);
    this.loader = new GLTFLoader();
    this.camera = new THREE.PerspectiveCamera(30, 1, 0.05, 2000);
    this.controls = new OrbitControls(this.camera, canvas);
    this.controls.addEventListener("change", this.draw);
    this.controls.addEventListener("start", () => (this.turned = true));
    const glow = { color: 0xffd21f, transparent: true, opacity: 0.4, depthTest: false, side: THREE.DoubleSide };
    this.highlight = new THREE.Mesh(new THREE.BufferGeometry(), new THREE.MeshBasicMaterial(glow));
    this.world = new THREE.Scene().add(new THREE.AmbientLight(0xffffff, Math.PI), this.highlight);
    canvas.onpointerdown = (event) => (this.pressed = event);
    canvas.onclick = this.pick;
    this.observer = new ResizeObserver(() => {
      this.renderer.setSize(this.$el.clientWidth, this.$el.clientHeight, false);
      this.camera.aspect = this.$el.clientWidth / this.$el.clientHeight || 1;
      this.camera.updateProjectionMatrix();
      if (!this.turned) this.frame();
      this.draw();
    });
    this.observer.observe(this.$el);
    this.refresh();
  },
  unmounted() {
    this.observer?.disconnect();
    this.renderer?.dispose();
  },
  methods: {
    draw() {
      this.drawing ??= requestAnimationFrame(() => {
        this.drawing = null;
        this.renderer.render(this.world, this.camera);
      });
    },
    async refresh() {
      if (!this.renderer || !this.scene) return;
      const { THREE } = this.three;
      this.highlight.geometry.dispose();
      this.highlight.geometry = new THREE.BufferGeometry().setFromPoints(this.scene.highlight.map((p) => new THREE.Vector3(...p)));
      this.draw();
      if (this.loading || this.url === this.scene.url) return;
      // One request at a time: a run of edits fetches the last state, not each one.
      const { url, subject } = this.scene;
      [this.loading, this.url] = [true, url];
      try {
        const answer = await fetch(url);
        if (!answer.ok) throw new Error((await answer.json()).detail);
        this.show((await this.loader.parseAsync(await answer.arrayBuffer(), "")).scene, subject);
        [this.problem, this.$el.dataset.loaded] = ["", url];
      } catch (error) {
        this.problem = `No 3D view: ${error.message}`;
      }
      this.loading = false;
      this.refresh();
    },
    show(model, subject) {
      this.model?.removeFromParent().traverse((part) => [part.geometry, part.material?.map, part.material].forEach((used) => used?.dispose()));
      this.world.add((this.model = model));
      if (subject !== this.subject) [this.subject, this.turned] = [subject, false];
      if (!this.turned) this.frame();
    },
    frame() {
      if (!this.model) return;
      const { THREE } = this.three;
      const { center, radius } = new THREE.Box3().setFromObject(this.model).getBoundingSphere(new THREE.Sphere());
      const distance = (0.9 * radius) / Math.sin(Math.PI / 12) / Math.min(this.camera.aspect, 1);
      this.camera.position.setFromSphericalCoords(distance, 0.95, this.scene.turn + 0.55).add(center);
      this.controls.target.copy(center);
      this.controls.update();
    },
    pick(event) {
      if (!this.model || Math.hypot(event.x - this.pressed.x, event.y - this.pressed.y) > 3) return;
      const { THREE } = this.three;
      const caster = new THREE.Raycaster();
      const at = new THREE.Vector2((2 * event.offsetX) / this.$el.clientWidth - 1, 1 - (2 * event.offsetY) / this.$el.clientHeight);
      caster.setFromCamera(at, this.camera);
      const [hit] = caster.intersectObject(this.model);
      if (hit) this.$emit("pick", { x_m: hit.point.x, y_m: -hit.point.z });
    },
  },
};
