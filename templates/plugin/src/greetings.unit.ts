import { Length } from 'class-validator';
import { Command, Doc, Unit } from 'purser';

class GreetParams {
  @Doc('Whom to greet.')
  @Length(1, 100)
  name!: string;
}

@Unit({ name: 'GREETINGS', summary: 'A first unit, to replace with your own.' })
export class GreetingsUnit {
  @Command({ summary: 'Greets somebody.', effect: 'read' })
  greet({ name }: GreetParams) {
    return { detail: { greeting: `Hello, ${name}!` } };
  }
}
