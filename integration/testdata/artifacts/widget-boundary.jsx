import React from 'react';

class Boundary extends React.Component {
  state = { error: null };

  static getDerivedStateFromError(error) {
    return { error };
  }

  render() {
    return this.state.error ? <p className="text-red-600">This widget is unavailable.</p> : this.props.children;
  }
}

const Weather = ({ report }) => <p>{report.current.celsius} °C</p>;

export default class WidgetWall extends React.Component {
  render() {
    return (
      <div className="grid grid-cols-2 gap-4 p-6">
        <Boundary><Weather report={{ current: { celsius: 18 } }} /></Boundary>
        <Boundary><Weather report={{}} /></Boundary>
      </div>
    );
  }
}
