export function noteSource(_name: string, _source: string): void {}
