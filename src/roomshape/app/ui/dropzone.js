// Takes files dropped anywhere on the page or picked in its input, and posts them to the API one by one.
export default {
  props: { options: Object, limitMb: Number },
  data: () => ({ over: false, waiting: [] }),
  template: `
    <div>
      <input id="upload" type="file" accept="image/*,.heic,.heif,.hif" multiple hidden @change="picked" />
      <div v-if="over" class="drop-veil" @dragleave="over = false">Drop to measure</div>
      <div v-if="waiting.length" class="upload-progress" role="status">
        <q-spinner size="18px" /><span>Measuring {{ waiting[0].name }}</span>
        <span v-if="waiting.length > 1">and {{ waiting.length - 1 }} more</span>
      </div>
    </div>`,
  mounted() {
    document.addEventListener("dragover", (event) => {
      this.over = event.dataTransfer.types.includes("Files");
      if (this.over) event.preventDefault();
    });
    document.addEventListener("drop", (event) => {
      event.preventDefault();
      this.over = false;
      this.take([...event.dataTransfer.files]);
    });
  },
  methods: {
    picked({ target }) {
      this.take([...target.files]);
      target.value = "";
    },
    async take(files) {
      const busy = this.waiting.length;
      this.waiting.push(...files);
      if (busy) return;
      for (let first = true; this.waiting.length; this.waiting.shift()) {
        try {
          this.$emit("added", { name: await this.post(this.waiting[0]), first });
          first = false;
        } catch (error) {
          const cause = error instanceof TypeError ? `${this.waiting[0].name}: could not be sent` : error.message;
          this.$emit("refused", { cause });
        }
      }
    },
    async post(file) {
      if (file.size > this.limitMb * 1e6) throw new Error(`${file.name}: larger than the limit of ${this.limitMb} MB`);
      const query = new URLSearchParams({ ...this.options, name: file.name });
      const answer = await fetch(`/api/rooms?${query}`, { method: "POST", body: new Blob([file]) });
      if (answer.status === 503) return new Promise((later) => setTimeout(later, 1000)).then(() => this.post(file));
      const { name, detail } = await answer.json();
      if (!answer.ok) throw new Error(detail);
      return name;
    },
  },
};
