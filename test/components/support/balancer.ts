/** Sends each call to the next replica, and again to the one after it if the connection fails. */
export class Balancer {
  readonly answered: number[];
  retries = 0;
  private turn = 0;

  constructor(
    private readonly replicas,
    private readonly key: string,
  ) {
    this.answered = replicas.map(() => 0);
  }

  async send(request: string, content?, more = {}) {
    const [method, path] = request.split(' ');
    const body = content === undefined || Buffer.isBuffer(content) ? content : JSON.stringify(content);
    const headers = { authorization: `Bearer ${this.key}`, ...more };
    const first = this.turn++;
    for (let attempt = 0; ; attempt++) {
      const index = (first + attempt) % this.replicas.length;
      try {
        const response = await fetch(`${this.replicas[index].url}/api/v1${path}`, { method, headers, body });
        const bytes = Buffer.from(await response.arrayBuffer());
        this.answered[index]++;
        return { status: response.status, bytes };
      } catch (error) {
        // Only one replica dies, so a second failure is a fault.
        if (attempt > 0) throw error;
        this.retries++;
      }
    }
  }

  async ok(request: string, content?, headers = {}) {
    const { status, bytes } = await this.send(request, content, headers);
    if (status !== 200) throw new Error(`${request} answered ${status}: ${String(bytes)}`);
    return JSON.parse(String(bytes));
  }
}
